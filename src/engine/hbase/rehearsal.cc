#include "engine/hbase/rehearsal.h"

#include "engine/hbase/token_family.h"
#include "model/token_use.h"

namespace cellar::hbase {
namespace {

// A record expires by the region server's clock, and is needed until the gateways' have passed its time.
constexpr int64_t kRecordMarginMs = 60'000;

class Rehearser {
 public:
  Rehearser(const WriteGroup& group, const StoredCells& stored, const StoredCells& hidden, Timestamp now)
      : rehearsal{RowDraft(stored, now)}, group_(group), hidden_(hidden), now_(now) {}

  WriteResult Run(const RowWrite& write) {
    if (!write.token) return Apply(write);
    const TokenUse use(*write.token, group_.table.name, write.row, now_, group_.cluster.options().token_window);
    const Column column = RecordColumn(*write.token);
    if (const std::string* record = FindRecord(column)) {
      if (std::optional<WriteResult> first = use.Replay(*record)) return std::move(*first);
    }
    WriteResult result = Apply(write);
    rehearsal.records[column] = {ChangeKind::kPut, column, use.Record(result), std::nullopt,
                                 use.expires_at() - now_ + kRecordMarginMs};
    return result;
  }

  Rehearsal rehearsal;
  // A write failed after part of it had been applied to the draft.
  bool is_spoilt = false;

 private:
  [[nodiscard]] const std::string* FindRecord(const Column& column) const {
    if (const auto added = rehearsal.records.find(column); added != rehearsal.records.end())
      return &added->second.value;
    const auto stored = hidden_.find(column);
    return stored == hidden_.end() ? nullptr : &stored->second.value;
  }

  WriteResult Apply(const RowWrite& write) {
    if (write.condition && !rehearsal.draft.Holds(*write.condition)) return {};
    if (!write.decider) {
      std::vector<Cell> cells = ApplyToDraft(write.changes);
      return {true, write.returns_cells ? std::move(cells) : std::vector<Cell>()};
    }
    Decision decision = write.decider->function(rehearsal.draft.Newest(write.decider->columns));
    for (const Change& change : decision.changes) Validate(change);
    ApplyToDraft(decision.changes);
    return {.applied = !decision.changes.empty(), .reply = std::move(decision.reply)};
  }

  std::vector<Cell> ApplyToDraft(std::span<const Change> changes) {
    is_spoilt = true;
    std::vector<Cell> cells = rehearsal.draft.Apply(changes);
    is_spoilt = false;
    return cells;
  }

  const WriteGroup& group_;
  const StoredCells& hidden_;
  Timestamp now_;
};

}  // namespace

Rehearsal Rehearsal::Of(const WriteGroup& group, const StoredCells& stored, const StoredCells& hidden, Timestamp now) {
  std::vector<std::exception_ptr> spoilers(group.members.size());
  while (true) {
    Rehearser rehearser(group, stored, hidden, now);
    std::vector<WriteResult>& results = rehearser.rehearsal.results;
    for (size_t index = 0; index < group.members.size() && !rehearser.is_spoilt; ++index) {
      try {
        if (spoilers[index]) std::rethrow_exception(spoilers[index]);
        results.push_back(rehearser.Run(group.members[index]->write));
      } catch (...) {
        results.push_back({.failure = std::current_exception()});
        if (rehearser.is_spoilt) spoilers[index] = results.back().failure;
      }
    }
    if (!rehearser.is_spoilt) return std::move(rehearser.rehearsal);
  }
}

bool AddColumnsRead(const RowWrite& write, ColumnSet& columns) {
  if (write.condition) columns.Add(write.condition->column.family, write.condition->column.qualifier);
  for (const Change& change : write.changes) {
    if (change.accumulates() || (change.kind == ChangeKind::kDeleteVersion && !change.timestamp)) {
      columns.Add(change.column.family, change.column.qualifier);
    }
  }
  if (!write.decider) return true;
  for (const auto& [family, qualifiers] : write.decider->columns.families()) {
    if (qualifiers.empty()) columns.Add(family);
    for (const std::string& qualifier : qualifiers) columns.Add(family, qualifier);
  }
  return !write.decider->columns.families().empty();
}

}  // namespace cellar::hbase
