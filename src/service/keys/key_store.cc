#include "service/keys/key_store.h"

#include <deque>

#include "base/bytes.h"
#include "base/error.h"
#include "base/yield.h"
#include "model/cell_sink.h"
#include "service/internal_tables.h"
#include "service/keys/key_name.h"
#include "service/keys/row_decider.h"

namespace cellar {
namespace {

bool MayHaveNewNeighbours(const HostSite& host, const HostSite::Standing& before) {
  const HostSite::Standing& now = host.standing();
  return &now != &before && !now.neighbours.empty();
}

// A change that was decided before a neighbour joined has no outbox for it, and may be stored only after the keys have
// been compared. This is also for one that failed, as its outcome may be unknown.
Task<> ShareAgain(KeyStore& store, std::span<const RowWrite> writes) {
  const auto decide = [](KeyRow& key, const crdt::Site& /*site*/) {
    KeyStore::Decision decision{.sharing = KeyStore::Sharing::kWholeKey};
    if (key.has_head) decision.delta = {{}, key.state.head.clock, {}};
    return decision;
  };
  std::vector<KeyStore::RowChange> changes;
  changes.reserve(writes.size());
  for (const RowWrite& write : writes) changes.push_back({write.row, KeyStore::HeadColumn(), decide});
  try {
    co_await store.ChangeAll(std::move(changes));
  } catch (const Error&) {
    for (const RowWrite& write : writes) store.host().NoteDifference(write.row);
  }
}

}  // namespace

Task<> KeyStore::Start() {
  std::vector<std::string> families;
  for (const std::string_view family : {KeyRow::kRemovalsFamily, KeyRow::kEntryFamily, KeyRow::kFeedFamily,
                                        KeyRow::kGarbageFamily, KeyRow::kHeadFamily, KeyRow::kOutboxFamily}) {
    families.emplace_back(family);
  }
  return EnsureInternalTable(engine_, table_, std::move(families), ShardSplitKeys());
}

ColumnSet KeyStore::HeadColumn() {
  ColumnSet columns;
  columns.Add(KeyRow::kHeadFamily, KeyRow::kHeadQualifier);
  return columns;
}

ColumnSet KeyStore::OutboxColumn() {
  ColumnSet columns;
  columns.Add(KeyRow::kOutboxFamily, KeyRow::kHeadQualifier);
  return columns;
}

Selection KeyStore::WholeValue() {
  Selection selection;
  for (const std::string_view family : {KeyRow::kRemovalsFamily, KeyRow::kEntryFamily, KeyRow::kHeadFamily}) {
    selection.columns.Add(family);
  }
  return selection;
}

Task<std::string> KeyStore::Change(const std::string& row, ColumnSet columns, Decide decide, Durability durability,
                                   std::optional<Token> token) {
  if (!host_.is_standing_known()) co_await host_.AwaitStanding();
  const HostSite::Standing& before = host_.standing();
  const auto decide_state = [decide](KeyRow& key, const crdt::Site& site) { return decide(key.state, site); };
  RowDecider decider(host_, row, columns, decide_state);
  const UpdateFunction function = std::ref(decider);
  RowUpdate update{row, std::move(columns), decider.has_peers() ? Durability::kSync : durability, token};
  UpdateResult result;
  std::exception_ptr failure;
  try {
    result = co_await engine_.Update(table_, std::move(update), function);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  if (MayHaveNewNeighbours(host_, before)) {
    const RowWrite write{row};
    co_await ShareAgain(*this, std::span(&write, 1));
  }
  if (failure) std::rethrow_exception(failure);
  co_return std::move(result.reply);
}

Task<std::vector<std::exception_ptr>> KeyStore::ChangeEach(std::vector<RowChange> changes, Durability durability) {
  std::vector<std::exception_ptr> failures;
  if (changes.empty()) co_return failures;
  if (!host_.is_standing_known()) co_await host_.AwaitStanding();
  const HostSite::Standing& before = host_.standing();
  std::deque<RowDecider> deciders;
  std::vector<RowWrite> writes;
  writes.reserve(changes.size());
  for (RowChange& change : changes) {
    RowDecider& decider = deciders.emplace_back(host_, change.row, change.columns, change.decide);
    writes.push_back({.row = change.row,
                      .durability = durability,
                      .decider = std::make_shared<const Decider>(std::move(change.columns), std::ref(decider))});
  }
  std::vector<WriteResult> results;
  std::exception_ptr failure;
  try {
    results = co_await engine_.Write(table_, writes);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  if (MayHaveNewNeighbours(host_, before)) co_await ShareAgain(*this, writes);
  if (failure) std::rethrow_exception(failure);
  for (const WriteResult& result : results) failures.push_back(result.failure);
  co_return failures;
}

Task<> KeyStore::ChangeAll(std::vector<RowChange> changes, Durability durability) {
  const std::vector<std::exception_ptr> failures = co_await ChangeEach(std::move(changes), durability);
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

Task<KeyRow> KeyStore::Read(const std::string& row, Selection selection) {
  KeyRow key;
  const auto load = [&key](const CellView& cell) { key.Load(cell); };
  co_await Visit(row, std::move(selection), load);
  co_return key;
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
