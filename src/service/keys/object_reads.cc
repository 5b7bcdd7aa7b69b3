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
constexpr size_t kActorDigits = 16;

std::string VtagOf(const crdt::Dot& dot) { return fmt::format("{:0{}x}{:x}", dot.actor, kActorDigits, dot.counter); }

crdt::Dot DotOf(const std::string& vtag) {
  return {std::stoull(vtag.substr(0, kActorDigits), nullptr, 16), std::stoull(vtag.substr(kActorDigits), nullptr, 16)};
}

// One read of an object's cells. It keeps none of them once the lease cannot cover them, but goes on counting.
class Reading {
 public:
  Reading(Lease& memory, size_t granted_bytes) : memory_(memory), granted_bytes_(granted_bytes) {}

  void Add(const CellView& cell) {
    const bool is_head = cell.family == KeyStore::kHeadFamily;
    needed_bytes += cell.value.size() * (is_head ? kHeadCopies : kValueCopies);
    fits = fits && (needed_bytes <= granted_bytes_ || memory_.TryGrowTo(needed_bytes));
    if (!fits) {
      values.clear();
    } else if (is_head) {
      KeyStore::Load(cell, state);
    } else {
      for (const crdt::Item& piece : crdt::DecodeEntry(cell.value).items) values[piece.dot] += piece.bytes;
    }
  }

  bool fits = true;
  size_t needed_bytes = 0;
  crdt::State state;
  std::map<crdt::Dot, std::string> values;

 private:
  Lease& memory_;
  size_t granted_bytes_;
};

Task<Reading> ReadWithin(Lease& memory, KeyStore& store, const std::string& row, const ColumnSet& columns) {
  for (size_t granted_bytes = kUnleasedBytes;;) {
    Reading reading(memory, granted_bytes);
    const auto take = [&reading](const CellView& cell) { reading.Add(cell); };
    Selection selection;
    selection.columns = columns;
    co_await store.Visit(row, std::move(selection), take);
    if (reading.fits) co_return reading;
    granted_bytes = reading.needed_bytes;
    co_await memory.WaitFor(granted_bytes);
  }
}

}  // namespace

bool IsOldCounter(const crdt::Entry& root) { return std::ranges::any_of(root.items, &crdt::Item::accumulates); }

void RequireObject(const crdt::Entry& root) {
  if (IsOldCounter(root)) throw Error(Code::kRefused, "the key holds a counter, not an object; use the counter API");
}

std::optional<Object> ObjectOf(const std::string& row, const crdt::State& state, const BucketProps& props) {
  std::vector<Sibling> siblings;
  for (const crdt::Item* item : ShownSiblings(state.root(), props.keeps_siblings)) {
    siblings.push_back({VtagOf(item->dot), item->stamp.time, IsTombstone(*item),
                        Description::Decode(item->bytes).metadata, ValueBytesOf(*item)});
  }
  if (siblings.empty()) return std::nullopt;
  return Object{EncodeContext(row, state.head.clock), std::move(siblings)};
}

Task<std::optional<Object>> ReadObject(KeyStore& store, const std::string& row, const BucketProps& props,
                                       Objects::Detail detail, Lease& memory) {
  const ColumnSet columns = detail == Objects::Detail::kValues ? ColumnSet() : KeyStore::HeadColumn();
  Reading reading = co_await ReadWithin(memory, store, row, columns);
  RequireObject(reading.state.root());
  std::optional<Object> object = ObjectOf(row, reading.state, props);
  if (object) {
    for (Sibling& sibling : object->siblings) sibling.value = std::move(reading.values[DotOf(sibling.vtag)]);
  }
  co_return object;
}

Task<bool> LoadValue(KeyStore& store, const KeyName& key, Sibling& sibling, Lease& memory) {
  if (sibling.value_bytes == 0) co_return true;
  const crdt::Dot dot = DotOf(sibling.vtag);
  ColumnSet columns;
  for (const std::string& path : PiecePaths(dot, sibling.value_bytes)) KeyStore::AddEntry(columns, path);
  const std::string row = RowOf(key);
  Reading reading = co_await ReadWithin(memory, store, row, columns);
  sibling.value = std::move(reading.values[dot]);
  co_return sibling.value.size() == sibling.value_bytes;
}

}  // namespace cellar
