#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/cell.h"

namespace cellar::embedded {

// The dates of the timed tokens whose records may have been dropped. Such a token looks new again if the clock steps
// back or the window is widened, and this tells it apart. It holds a few spans and not one horizon, so that a clock
// that was once far ahead does not block every token until that day comes.
class ForgottenTimes {
 public:
  ForgottenTimes() = default;
  // From what Encode() gave. Throws kCorruption.
  explicit ForgottenTimes(std::string_view encoded);

  // Both ends are included. Times between spans may come to be included too.
  void Add(Timestamp first, Timestamp last);
  [[nodiscard]] bool Contains(Timestamp time) const;
  [[nodiscard]] Timestamp latest() const { return spans_.empty() ? -1 : spans_.back().last; }

  [[nodiscard]] std::string Encode() const;

 private:
  struct Span {
    Timestamp first;
    Timestamp last;
  };

  std::vector<Span> spans_;  // In order, and apart.
};

}  // namespace cellar::embedded
