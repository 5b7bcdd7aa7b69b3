#include "service/keys/key_store.h"

#include <absl/random/random.h>

#include <chrono>

#include "base/hash.h"
#include "crdt/codec.h"
#include "model/cell_sink.h"
#include "service/internal_tables.h"
#include "service/keys/key_name.h"

namespace cellar {
namespace {

Column ColumnOf(std::string_view family, std::string_view qualifier = {}) {
  return {std::string(family), std::string(qualifier)};
}

std::vector<Change> ChangesOf(const KeyStore::Decision& decision, const crdt::State& state, bool was_stored) {
  std::vector<Change> changes;
  // With no peers to tell, nothing need be kept of a key that does not exist.
  if (decision.erases || (decision.delta && !state.exists())) {
    if (was_stored) changes.push_back({ChangeKind::kDeleteRow});
  } else if (decision.delta) {
    changes.reserve(decision.delta->entries.size() + 1);
    for (const auto& [path, entry] : decision.delta->entries) {
      if (path.empty()) continue;
      changes.push_back({entry.empty() ? ChangeKind::kDeleteColumn : ChangeKind::kPut,
                         ColumnOf(KeyStore::kEntryFamily, path), crdt::EncodeEntry(entry)});
    }
    changes.push_back({ChangeKind::kPut, ColumnOf(KeyStore::kHeadFamily), crdt::EncodeHead(state)});
  }
  return changes;
}

}  // namespace

Task<> KeyStore::Start() {
  std::vector<std::string> families{std::string(kEntryFamily), std::string(kHeadFamily)};
  co_await EnsureInternalTable(engine_, table_, std::move(families), ShardSplitKeys());
  const std::string cluster_id = co_await engine_.ClusterId();
  site_id_ = StableHash(cluster_id);
}

ColumnSet KeyStore::HeadColumn() {
  ColumnSet columns;
  columns.Add(kHeadFamily, "");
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

Task<std::string> KeyStore::Change(const std::string& row, const ColumnSet& columns, Decide decide,
                                   Durability durability) {
  const UpdateFunction function = [&](const std::vector<Cell>& current) {
    crdt::State state;
    for (const Cell& cell : current) Load(cell.view(), state);
    Decision decision = decide(state, SiteNow());
    return cellar::Decision{ChangesOf(decision, state, !current.empty()), std::move(decision.reply)};
  };
  RowUpdate update{row, columns, durability};
  UpdateResult result = co_await engine_.Update(table_, std::move(update), function);
  co_return std::move(result.reply);
}

Task<crdt::State> KeyStore::Read(const std::string& row, Selection selection) {
  crdt::State state;
  CellSink sink([&state](const CellView& cell, RowSink& /*sink*/) { Load(cell, state); });
  const Get get{row, std::make_shared<const Selection>(std::move(selection))};
  co_await engine_.Read(table_, std::span(&get, 1), sink);
  co_return state;
}

}  // namespace cellar
