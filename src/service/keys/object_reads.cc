#include "service/keys/object_reads.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "crdt/codec.h"
#include "crdt/object.h"
#include "service/keys/description.h"

namespace cellar {
namespace {

// As with requests, this much is part of each connection's own allowance.
constexpr size_t kUnleasedBytes = 12 * kKiB;
// A value is copied as it grows and is encoded, and metadata becomes many small strings.
constexpr size_t kValueCopies = 3;
constexpr size_t kHeadCopies = 8;
constexpr size_t kPieceFramingBytesMax = 128;

std::string VtagOf(const crdt::Dot& dot) { return fmt::format("{:016x}{:x}", dot.actor, dot.counter); }

// One read of an object's cells. It keeps none of them once the lease cannot cover them, but goes on counting.
class Reading {
 public:
  Reading(Lease& memory, size_t granted_bytes) : memory_(memory), granted_bytes_(granted_bytes) {}

  void Add(const CellView& cell) {
    const bool is_head = cell.family == KeyRow::kHeadFamily;
    needed_bytes += cell.value.size() * (is_head ? kHeadCopies : kValueCopies);
    if (is_head) head_bytes = cell.value.size() * kHeadCopies;
    fits = fits && (needed_bytes <= granted_bytes_ || memory_.TryGrowTo(needed_bytes));
    if (!fits) {
      values.clear();
    } else if (is_head) {
      state = crdt::DecodeHead(cell.value);
    } else {
      for (const crdt::Item& piece : crdt::DecodeEntry(cell.value).items) values[piece.dot] += piece.bytes;
    }
  }

  bool fits = true;
  size_t needed_bytes = 0;
  size_t head_bytes = 0;
  crdt::State state;
  std::map<crdt::Dot, std::string> values;

 private:
  Lease& memory_;
  size_t granted_bytes_;
};

// It has its share for `expected_bytes` before it reads. A row that needs more, which is not free, is read again.
Task<Reading> ReadWithin(Lease& memory, size_t expected_bytes, KeyStore& store, const std::string& row,
                         const ColumnSet& columns) {
  for (size_t granted_bytes = std::max(expected_bytes, kUnleasedBytes);;) {
    if (granted_bytes > std::max(memory.bytes(), kUnleasedBytes)) co_await memory.WaitFor(granted_bytes);
    Reading reading(memory, granted_bytes);
    const auto take = [&reading](const CellView& cell) { reading.Add(cell); };
    Selection selection;
    selection.columns = columns;
    co_await store.Visit(row, std::move(selection), take);
    if (reading.fits) co_return reading;
    granted_bytes = reading.needed_bytes;
  }
}

using Items = std::vector<const crdt::Item*>;

Object Describe(const std::string& row, const crdt::State& state, const Items& items) {
  Object object{EncodeContext(row, state.head.clock), {}};
  for (const crdt::Item* item : items) {
    object.siblings.push_back({VtagOf(item->dot), item->stamp.time, IsTombstone(*item), Description::Of(*item).metadata,
                               ValueBytesOf(*item)});
  }
  return object;
}

Items Wanted(const crdt::Entry& root, const BucketProps& props, std::optional<std::string_view> vtag) {
  Items items = ShownSiblings(root, props.keeps_siblings);
  const auto is_another = [&](const crdt::Item* item) { return VtagOf(item->dot) != vtag || IsTombstone(*item); };
  if (vtag) std::erase_if(items, is_another);
  return items;
}

}  // namespace

bool IsOldCounter(const crdt::Entry& root) {
  return std::ranges::any_of(root.items, &crdt::Item::accumulates) && std::ranges::none_of(root.items, crdt::IsValue);
}

void RequireObject(const crdt::Entry& root) {
  if (IsOldCounter(root)) throw Error(Code::kRefused, "the key holds a counter, not an object; use the counter API");
}

std::optional<Object> ObjectOf(const std::string& row, const crdt::State& state, const BucketProps& props) {
  const Items shown = ShownSiblings(state.root(), props.keeps_siblings);
  return shown.empty() ? std::nullopt : std::optional(Describe(row, state, shown));
}

// The head says which pieces to read. They are asked for by name, since on HBase a whole row is read by passing over
// every piece deleted since the last compaction. Only a read that has lost a race with a write does that.
Task<std::optional<Object>> ReadObject(KeyStore& store, const std::string& row, const BucketProps& props,
                                       Objects::Detail detail, Lease& memory, std::optional<std::string_view> vtag) {
  const bool wants_values = detail == Objects::Detail::kValues;
  ColumnSet columns = KeyStore::HeadColumn();
  size_t expected_bytes = 0;
  for (int reads = 1;; ++reads) {
    Reading reading = co_await ReadWithin(memory, expected_bytes, store, row, columns);
    RequireObject(reading.state.root());
    const Items items = Wanted(reading.state.root(), props, vtag);
    if (items.empty()) co_return std::nullopt;
    const auto has_value = [&reading](const crdt::Item* item) {
      return SmallValueOf(*item).size() + reading.values[item->dot].size() == ValueBytesOf(*item);
    };
    if (!wants_values || std::ranges::all_of(items, has_value)) {
      Object object = Describe(row, reading.state, items);
      for (size_t at = 0; wants_values && at < items.size(); ++at) {
        object.siblings[at].value = std::move(reading.values[items[at]->dot].append(SmallValueOf(*items[at])));
      }
      co_return object;
    }
    if (reads == 3) throw Error(Code::kCorruption, "a piece of a stored object is missing");
    expected_bytes = reading.head_bytes;
    for (const crdt::Item* item : items) {
      const std::vector<std::string> paths = PiecePaths(item->dot, ValueBytesOf(*item));
      for (const std::string& path : paths) KeyStore::AddEntry(columns, path);
      expected_bytes += kValueCopies * (ValueBytesOf(*item) + (paths.size() * kPieceFramingBytesMax));
    }
    if (reads == 2) columns = KeyStore::WholeValue().columns;
  }
}

}  // namespace cellar
