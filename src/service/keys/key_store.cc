#include "service/keys/key_store.h"

#include <absl/random/random.h>

#include <chrono>

#include "base/bytes.h"
#include "base/hash.h"
#include "base/yield.h"
#include "crdt/codec.h"
#include "model/cell_sink.h"
#include "service/internal_tables.h"
#include "service/keys/key_name.h"

namespace cellar {
namespace {

Column ColumnOf(std::string_view family, std::string_view qualifier) {
  return {std::string(family), std::string(qualifier)};
}

crdt::Entry RemovalsOf(const crdt::State& state) {
  return {.removed = state.root().removed, .sweeping = state.root().sweeping};
}

Change ChangeOf(Column column, const crdt::Entry& entry) {
  return {entry.empty() ? ChangeKind::kDeleteColumn : ChangeKind::kPut, std::move(column), crdt::EncodeEntry(entry)};
}

std::vector<Change> ChangesOf(const KeyStore::Decision& decision, const crdt::State& state, bool was_stored,
                              const crdt::Entry& removals_before) {
  std::vector<Change> changes;
  // With no peers to tell, nothing need be kept of a key that does not exist.
  if (decision.erases || (decision.delta && !state.exists() && state.root().sweeping.empty())) {
    if (was_stored) changes.push_back({ChangeKind::kDeleteRow});
  } else if (decision.delta) {
    changes.reserve(decision.delta->entries.size() + 1);
    if (const crdt::Entry removals = RemovalsOf(state); removals != removals_before) {
      changes.push_back(ChangeOf(ColumnOf(KeyStore::kRemovalsFamily, KeyStore::kHeadQualifier), removals));
    }
    for (const auto& [path, entry] : decision.delta->entries) {
      if (!path.empty()) changes.push_back(ChangeOf(ColumnOf(KeyStore::kEntryFamily, path), entry));
    }
    changes.push_back(
        {ChangeKind::kPut, ColumnOf(KeyStore::kHeadFamily, KeyStore::kHeadQualifier), crdt::EncodeHead(state)});
  }
  return changes;
}

}  // namespace

Task<> KeyStore::Start() {
  std::vector<std::string> families{std::string(kRemovalsFamily), std::string(kEntryFamily), std::string(kHeadFamily)};
  co_await EnsureInternalTable(engine_, table_, std::move(families), ShardSplitKeys());
  const std::string cluster_id = co_await engine_.ClusterId();
  site_id_ = StableHash(cluster_id);
}

ColumnSet KeyStore::HeadColumn() {
  ColumnSet columns;
  columns.Add(kHeadFamily, kHeadQualifier);
  return columns;
}

void KeyStore::Load(const CellView& cell, crdt::State& state) {
  if (cell.family == kEntryFamily) {
    state.entries.emplace_hint(state.entries.end(), cell.qualifier, crdt::DecodeEntry(cell.value));
  } else if (cell.family == kHeadFamily) {
    crdt::State head = crdt::DecodeHead(cell.value);
    state.head = std::move(head.head);
    state.entries.merge(head.entries);
  }
}

crdt::Site KeyStore::SiteNow() const {
  thread_local absl::BitGen random;
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return {site_id_, absl::Uniform<uint64_t>(random), static_cast<uint64_t>(now / std::chrono::microseconds(1)), false};
}

Task<std::string> KeyStore::Change(const std::string& row, ColumnSet columns, Decide decide, Durability durability,
                                   std::optional<Token> token) {
  const UpdateFunction function = [&](const std::vector<Cell>& current) {
    crdt::State state;
    for (const Cell& cell : current) Load(cell.view(), state);
    const crdt::Entry removals = RemovalsOf(state);
    Decision decision = decide(state, SiteNow());
    return cellar::Decision{ChangesOf(decision, state, !current.empty(), removals), std::move(decision.reply)};
  };
  RowUpdate update{row, std::move(columns), durability, token};
  UpdateResult result = co_await engine_.Update(table_, std::move(update), function);
  co_return std::move(result.reply);
}

Task<crdt::State> KeyStore::Read(const std::string& row, Selection selection) {
  crdt::State state;
  const auto load = [&state](const CellView& cell) { Load(cell, state); };
  co_await Visit(row, std::move(selection), load);
  co_return state;
}

Task<> KeyStore::Visit(const std::string& row, Selection selection, Take take) {
  CellSink sink([take](const CellView& cell, RowSink& /*sink*/) { take(cell); });
  const Get get{row, std::make_shared<const Selection>(std::move(selection))};
  co_await engine_.Read(table_, std::span(&get, 1), sink);
}

Task<> KeyStore::Walk(const std::string& row, Selection selection, Take take,
                      absl::FunctionRef<Task<bool>(bool)> pause) {
  constexpr size_t kPieceBytes = 64 * kKiB;
  size_t bytes = 0;
  CellSink sink([&](const CellView& cell, RowSink& self) {
    take(cell);
    bytes += cell.qualifier.size() + cell.value.size();
    self.is_full = bytes >= kPieceBytes;
  });
  Scan scan{.range = {row, row + '\0'}, .selection = std::move(selection)};
  const std::unique_ptr<Scanner> scanner = co_await engine_.OpenScanner(table_, std::move(scan));
  for (bool more = true; more;) {
    bytes = 0;
    sink.is_full = sink.has_more = false;
    co_await scanner->Fetch(1, sink);
    const bool goes_on = co_await pause(sink.has_more);
    more = goes_on && sink.has_more;
    if (more) co_await Yield();
  }
}

}  // namespace cellar
