#pragma once

#include <map>
#include <string>

#include "support/simulated_sites.h"

namespace cellar::test {

// Checks the rule on which forgetting rests: whoever has a site's report of a tick has all that the site had then. It
// holds as it stands only while no site joins late or loses its disk.
class ReportCheck {
 public:
  void NoteBook(Place& place, const MemoryEngine::Commit& commit);
  // The first breach, or empty.
  [[nodiscard]] const std::string& fault() const { return fault_; }

 private:
  // By site and tick.
  std::map<std::pair<uint64_t, uint64_t>, decltype(Disk::seen)> seen_at_;
  std::string fault_;
};

}  // namespace cellar::test
