#include "crdt/object.h"

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "crdt/path.h"

namespace cellar::crdt {
namespace {

bool IsSmall(size_t value_bytes) { return value_bytes <= kSmallValueBytesMax; }

void CheckLimits(const Entry& root) {
  size_t value_bytes = 0;
  size_t description_bytes = 0;
  for (const Item& sibling : root.items) {
    value_bytes += ValueBytesOf(sibling);
    description_bytes += DescriptionOf(sibling).size();
  }
  if (root.items.size() > kSiblingsMax || value_bytes > kSiblingValueBytesMax ||
      description_bytes > kSiblingDescriptionBytesMax) {
    throw Error(Code::kRefused,
                "the key's siblings would pass the limit of {}, or of {} bytes of values or {} of metadata; read "
                "them, and write with that vector clock to replace them",
                kSiblingsMax, kSiblingValueBytesMax, kSiblingDescriptionBytesMax);
  }
}

}  // namespace

std::string_view DescriptionOf(const Item& sibling) {
  return std::string_view(sibling.bytes).substr(0, sibling.bytes.size() - SmallValueOf(sibling).size());
}

std::string_view SmallValueOf(const Item& sibling) {
  const size_t bytes = ValueBytesOf(sibling);
  return IsSmall(bytes) ? std::string_view(sibling.bytes).substr(sibling.bytes.size() - bytes) : std::string_view();
}

std::vector<std::string> PiecePaths(const Dot& dot, size_t value_bytes) {
  std::vector<std::string> paths;
  if (IsSmall(value_bytes)) return paths;
  for (uint32_t number = 0; number * kPieceBytesMax < value_bytes; ++number) {
    paths.push_back(PiecePath(BigEndian(dot.actor) + BigEndian(dot.counter) + BigEndian(number)));
  }
  return paths;
}

bool HoldsValue(const Entry& root) { return !std::ranges::all_of(root.items, IsTombstone); }

std::vector<const Item*> ShownSiblings(const Entry& root, bool keeps_siblings) {
  std::vector<const Item*> shown;
  if (!HoldsValue(root)) return shown;
  for (const Item& sibling : root.items) {
    if (IsValue(sibling) || (keeps_siblings && IsTombstone(sibling))) shown.push_back(&sibling);
  }
  std::ranges::sort(shown, {}, [](const Item* sibling) { return std::tie(sibling->stamp, sibling->dot); });
  if (!keeps_siblings) shown.erase(shown.begin(), shown.end() - 1);
  return shown;
}

Delta PutObject(State& state, const Site& site, const std::optional<Clock>& context, std::string_view description,
                std::string_view value) {
  const std::vector<Item> earlier = state.root().items;
  Edit edit(state, site);
  Entry& root = edit.Touch({});
  const Stamp stamp = edit.StampAfter(root);
  const bool was_missing = !HoldsValue(root);
  // Also if it is missing, as the context may be from a site that is ahead.
  if (context) edit.Remove({}, false, context);
  // Merges can leave only tombstones. The writer was told that the key is missing.
  if (!context || was_missing) edit.Remove({}, false, std::nullopt);
  const Dot dot = edit.dot();
  std::string bytes(description);
  if (IsSmall(value.size())) bytes += value;
  root.Insert({dot, 0, value.size(), stamp, std::move(bytes)});
  CheckLimits(root);
  Delta delta = edit.Finish();
  DropPieces(earlier, state, delta);
  for (const std::string& path : PiecePaths(dot, value.size())) {
    std::string piece(value.substr(0, kPieceBytesMax));
    value.remove_prefix(piece.size());
    delta.entries[path].Insert({.dot = dot, .bytes = std::move(piece)});
  }
  return delta;
}

Delta DeleteObject(State& state, const Site& site, const std::optional<Clock>& context) {
  const std::vector<Item> earlier = state.root().items;
  Edit edit(state, site);
  Entry& root = edit.Touch({});
  const Stamp stamp = edit.StampAfter(root);
  edit.Remove({}, false, context);
  // One says all that several would, so a delete never meets a limit.
  std::erase_if(root.items, IsTombstone);
  if (root.present()) root.Insert({edit.dot(), 0, -1, stamp});
  Delta delta = edit.Finish();
  DropPieces(earlier, state, delta);
  return delta;
}

void DropPieces(const std::vector<Item>& earlier, State& state, Delta& delta) {
  for (const Item& sibling : earlier) {
    if (std::ranges::binary_search(state.root().items, sibling.dot, {}, &Item::dot)) continue;
    for (const std::string& path : PiecePaths(sibling.dot, ValueBytesOf(sibling))) {
      state.entries.erase(path);
      delta.entries.erase(path);
      delta.entries.try_emplace(path);
    }
  }
}

}  // namespace cellar::crdt
