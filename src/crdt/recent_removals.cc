#include "crdt/recent_removals.h"

#include <algorithm>

#include "base/hash.h"
#include "crdt/path.h"

namespace cellar::crdt {
namespace {

// They are rewritten with every update of the key.
constexpr size_t kRemovalsMax = 16;

}  // namespace

void RecentRemovals::Note(const Dot& dot, std::string_view path) {
  const uint64_t hash = StableHash(path);
  std::erase_if(removals, [hash](const Removal& removal) { return removal.path_hash == hash; });
  if (removals.size() == kRemovalsMax) {
    forgotten.Add(removals.front().dot);
    removals.erase(removals.begin());
  }
  removals.push_back({dot, hash});
}

bool RecentRemovals::MayHaveRemoved(std::string_view path, const Clock& seen) const {
  bool removed = !seen.Covers(forgotten);
  const auto check = [&](std::string_view candidate) {
    const auto found = std::ranges::find(removals, StableHash(candidate), &Removal::path_hash);
    removed |= found != removals.end() && !seen.Covers(found->dot);
  };
  ForEachAncestor(path, check);
  check(path);
  return removed;
}

}  // namespace cellar::crdt
