#pragma once

#include <string_view>
#include <vector>

#include "crdt/clock.h"

namespace cellar::crdt {

// The last few fields that this site removed from a map. A removed register leaves nothing behind, so without this a
// conditional assignment could not tell that it had changed.
struct RecentRemovals {
  struct Removal {
    Dot dot;
    uint64_t path_hash;
  };

  void Note(const Dot& dot, std::string_view path);
  // Whether the entry, or one around it, was removed unseen. In doubt, yes.
  [[nodiscard]] bool MayHaveRemoved(std::string_view path, const Clock& seen) const;

  // Oldest first.
  std::vector<Removal> removals;
  // Covers those that no longer fit.
  Clock forgotten;
};

}  // namespace cellar::crdt
