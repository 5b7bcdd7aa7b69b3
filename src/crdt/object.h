#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "crdt/state.h"

// Plain objects. Each sibling is an item of the root, whose `bytes` describe it and whose `total` is its value's size,
// or -1 for a tombstone. A small value follows the description, so that overwriting it rewrites one cell and deletes
// none. A larger one lies in pieces, each an entry with one item that has the sibling's dot. This is stored: never
// change it.
//
//   piece name := actor:u64 counter:u64 number:u32
//
// A change needs only the root. The pieces that it adds are in its delta, and not in the state.
namespace cellar::crdt {

constexpr size_t kSmallValueBytesMax = 2 * kKiB;
constexpr size_t kPieceBytesMax = kMiB;
// A write that would leave more is refused. A merge cannot be, so sites that were apart can pass these.
constexpr size_t kSiblingsMax = 100;
// The write that resolves them must still be small enough for a server with the least memory.
constexpr size_t kSiblingValueBytesMax = 20 * kMiB;
constexpr size_t kSiblingDescriptionBytesMax = kMiB;

inline bool IsTombstone(const Item& item) { return !item.accumulates() && item.total < 0; }
inline bool IsValue(const Item& item) { return !item.accumulates() && item.total >= 0; }
inline size_t ValueBytesOf(const Item& item) { return IsValue(item) ? static_cast<size_t>(item.total) : 0; }
inline bool HasPieces(const Item& item) { return ValueBytesOf(item) > kSmallValueBytesMax; }
std::string_view DescriptionOf(const Item& sibling);
// Empty if the value is in pieces.
std::string_view SmallValueOf(const Item& sibling);
// Where the value of the sibling with this dot lies, in order. None if it is small.
std::vector<std::string> PiecePaths(const Dot& dot, size_t value_bytes);
// Whether the key exists, as an object or as a data type.
bool HoldsValue(const Entry& root);
// Oldest first. Without `keeps_siblings` it is only the latest value. Empty if there is no value.
std::vector<const Item*> ShownSiblings(const Entry& root, bool keeps_siblings);

// These replace the siblings that `context` has seen, or without one all of them. The first throws kRefused past a
// limit.
Delta PutObject(State& state, const Site& site, const std::optional<Clock>& context, std::string_view description,
                std::string_view value);
// It leaves a tombstone if, and only if, a value remains.
Delta DeleteObject(State& state, const Site& site, const std::optional<Clock>& context);

// Adds to a change the deletion of the pieces of those `earlier` siblings that the state no longer holds.
void DropPieces(const std::vector<Item>& earlier, State& state, Delta& delta);

}  // namespace cellar::crdt
