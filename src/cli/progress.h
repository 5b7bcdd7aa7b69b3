#pragma once

#include <chrono>
#include <string_view>

namespace cellar {

// Tells on standard error how far a long job is: on a terminal in one line that goes when the job ends, and elsewhere
// in a line every ten seconds.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { Clear(); }

  // Does nothing if it is too soon for another.
  void Show(std::string_view state);
  [[nodiscard]] bool IsDue() const;
  // Makes room for another message.
  void Clear();

 private:
  using Clock = std::chrono::steady_clock;

  bool is_terminal_;
  bool has_shown_ = false;
  Clock::time_point last_shown_ = Clock::now();
};

}  // namespace cellar
