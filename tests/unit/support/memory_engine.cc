#include "support/memory_engine.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "model/filter/filter.h"

namespace cellar::test {
namespace {

using Row = MemoryStore::Row;
using std::chrono::milliseconds;

std::vector<Cell> Select(const Row& row, const ColumnSet& columns, const Selection& selection = {}) {
  const filters::Interval range =
      selection.filter ? std::get<filters::ColumnRange>(selection.filter->node).qualifiers : filters::Interval();
  std::vector<Cell> cells;
  int64_t room = 0;
  const auto take = [&](const Row::value_type& cell) {
    const std::string& qualifier = cell.first.qualifier;
    const bool is_above = range.low.empty() || (range.low_inclusive ? qualifier >= range.low : qualifier > range.low);
    const bool is_below =
        range.high.empty() || (range.high_inclusive ? qualifier <= range.high : qualifier < range.high);
    if (is_above && is_below && room-- > 0) cells.push_back({cell.first, 0, cell.second});
  };
  if (columns.families().empty()) {
    room = kUnlimited;
    std::ranges::for_each(row, take);
  }
  for (const auto& [family, qualifiers] : columns.families()) {
    room = selection.family_limit;
    for (const std::string& qualifier : qualifiers) {
      if (const auto cell = row.find({family, qualifier}); cell != row.end()) take(*cell);
    }
    if (!qualifiers.empty()) continue;
    for (auto cell = row.lower_bound({family, range.low});
         room > 0 && cell != row.end() && cell->first.family == family;)
      take(*cell++);
  }
  return cells;
}

bool Deliver(const std::string& key, const Row& row, const Selection& selection, RowSink& sink) {
  const std::vector<Cell> cells = Select(row, selection.columns, selection);
  if (cells.empty()) return false;
  sink.BeginRow(key);
  for (const Cell& cell : cells) sink.AddCell(cell.view());
  sink.EndRow(false);
  return true;
}

}  // namespace

void MemoryStore::Apply(const TableName& name, const RowWrite& write, const std::vector<Change>& changes) {
  Row& row = table(name)[write.row];
  if (write.durability == Durability::kAsync) {
    unsynced_.push_back({name.text(), write.row, row});
  } else {
    Sync();
  }
  for (const Change& change : changes) {
    if (change.kind == ChangeKind::kPut) {
      row[change.column] = change.value;
    } else if (change.kind == ChangeKind::kDeleteColumn) {
      row.erase(change.column);
    } else if (change.kind == ChangeKind::kDeleteRow) {
      row.clear();
    } else {
      throw std::logic_error("the memory engine lacks this kind of change");
    }
  }
  if (row.empty()) table(name).erase(write.row);
}

void MemoryStore::LoseLatestUnsynced(Timeline& timeline) {
  for (size_t count = timeline.Below(unsynced_.size() + 1); count > 0; --count, unsynced_.pop_back()) {
    Undo& undo = unsynced_.back();
    tables_[undo.table].erase(undo.key);
    if (!undo.row.empty()) tables_[undo.table].emplace(undo.key, std::move(undo.row));
  }
  Sync();
}

class MemoryEngine::Cursor final : public Scanner {
 public:
  Cursor(MemoryEngine& engine, TableName table, Scan scan)
      : engine_(engine), table_(std::move(table)), scan_(std::move(scan)) {}

  Task<> Fetch(int64_t count, RowSink& sink) override {
    co_await engine_.Latency();
    engine_.MayFail(Code::kUnavailable);
    const MemoryStore::Table& rows = engine_.store_.table(table_);
    for (auto row = rows.lower_bound(scan_.range.low); row != rows.end(); ++row) {
      const bool is_past = !scan_.range.high.empty() && row->first >= scan_.range.high;
      if (is_past || count == 0 || scan_.row_limit == 0 || sink.is_full) break;
      if (!Deliver(row->first, row->second, scan_.selection, sink)) continue;
      scan_.range.low = row->first + '\0';
      --count;
      --scan_.row_limit;
    }
  }

 private:
  MemoryEngine& engine_;
  TableName table_;
  Scan scan_;
};

Timeline::Pause MemoryEngine::Latency() {
  return timeline_.Sleep(timeline_.UpTo(milliseconds(timeline_.OneIn(fault_odds) ? 400 : 4)));
}

void MemoryEngine::MayFail(Code code) {
  if (is_dead || timeline_.OneIn(fault_odds * 4)) throw Error(code, "the store has failed");
}

const Row& MemoryEngine::RowAt(const TableName& table, const std::string& key) {
  static const Row kNone;
  const MemoryStore::Table& rows = store_.table(table);
  const auto found = rows.find(key);
  return found == rows.end() ? kNone : found->second;
}

Task<std::optional<TableInfo>> MemoryEngine::FindTable(const TableName& table) {
  const TableInfo info{{table}};
  co_return info;
}

Task<> MemoryEngine::Read(const TableName& table, std::span<const Get> gets, RowSink& sink) {
  const bool is_early = timeline_.OneIn(2);
  if (!is_early) co_await Latency();
  MayFail(Code::kUnavailable);
  for (const Get& get : gets) {
    if (!Deliver(get.row, RowAt(table, get.row), *get.selection, sink)) sink.MissingRow();
  }
  if (is_early) co_await Latency();
}

Task<std::unique_ptr<Scanner>> MemoryEngine::OpenScanner(const TableName& table, Scan scan) {
  co_return std::make_unique<Cursor>(*this, table, std::move(scan));
}

Task<> MemoryEngine::WriteOne(const TableName& table, const RowWrite& write, WriteResult& result) {
  while (locked_rows_.contains(write.row)) co_await timeline_.Sleep(timeline_.UpTo(milliseconds(8)));
  locked_rows_.insert(write.row);
  const absl::Cleanup unlock = [&] { locked_rows_.erase(write.row); };
  MayFail(Code::kUnavailable);
  if (write.condition) {
    const Row& row = RowAt(table, write.row);
    const auto cell = row.find(write.condition->column);
    if (!write.condition->Holds(cell == row.end() ? std::nullopt : std::optional(cell->second))) co_return;
  }
  Decision decision{write.changes};
  Time decided_at;
  for (bool is_current = !write.decider; !is_current;) {
    const std::vector<Cell> cells = Select(RowAt(table, write.row), write.decider->columns);
    decided_at = timeline_.now();
    decision = write.decider->function(cells);
    if (decision.changes.empty() || timeline_.OneIn(2)) break;
    co_await Latency();
    is_current = cells == Select(RowAt(table, write.row), write.decider->columns);
  }
  result.reply = std::move(decision.reply);
  if (decision.changes.empty()) co_return;
  if (next_stall != Duration()) co_await timeline_.Sleep(std::exchange(next_stall, {}));
  MayFail(Code::kOutcomeUnknown);
  if (on_commit) on_commit({table, write, RowAt(table, write.row), decision.changes, decided_at});
  store_.Apply(table, write, decision.changes);
  result.applied = true;
  MayFail(Code::kOutcomeUnknown);
}

Task<std::vector<WriteResult>> MemoryEngine::Write(const TableName& table, std::span<const RowWrite> writes) {
  const bool is_early = timeline_.OneIn(2);
  if (!is_early) co_await Latency();
  std::vector<WriteResult> results(writes.size());
  for (size_t index = 0; index < writes.size(); ++index) {
    try {
      co_await WriteOne(table, writes[index], results[index]);
    } catch (const Error&) {
      results[index].failure = std::current_exception();
    }
  }
  if (is_early) co_await Latency();
  co_return results;
}

}  // namespace cellar::test
