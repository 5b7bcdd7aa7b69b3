#include "engine/hbase/rewrite.h"

#include <absl/random/random.h>

#include "base/field_reader.h"
#include "engine/hbase/backdating.h"
#include "engine/hbase/mutations.h"
#include "engine/hbase/read_plan.h"
#include "engine/hbase/rehearsal.h"
#include "engine/hbase/server_clock.h"
#include "engine/hbase/token_family.h"

namespace cellar::hbase {
namespace {

// After so many, a write takes a way that always makes progress, if it has one.
constexpr int kConflictsMax = 4;
// By then no write that read it is on its way, and every clock has passed its logical time.
constexpr int64_t kFenceLifetimeMs = int64_t{24} * 60 * 60 * 1000;
// Rehearsing more would hold up the loop.
constexpr size_t kQuickBytesMax = 64 * kKiB;

const Version* Find(const StoredCells& cells, const Column& column) {
  const auto found = cells.find(column);
  return found == cells.end() ? nullptr : &found->second;
}

[[noreturn]] void ThrowForeignCell() {
  throw Error(Code::kCorruption, "a row of one of Cellar's own tables has a cell that Cellar did not write");
}

Change NewFence(Timestamp logical_time) {
  thread_local absl::BitGen random;
  return {ChangeKind::kPut, FenceColumn(), BigEndian(logical_time) + BigEndian(absl::Uniform<uint64_t>(random)),
          std::nullopt, kFenceLifetimeMs};
}

class Rewriter {
 public:
  explicit Rewriter(const WriteGroup& group) : group_(group), is_internal_(group.table.name.is_internal()) {
    bool reads_all = false;
    ColumnSet hidden;
    for (const PendingWrite* member : group.members) {
      bytes_ += member->traits.bytes;
      reads_all |= !AddColumnsRead(member->write, columns_);
      if (member->write.token) hidden.Add(kTokenFamily, RecordColumn(*member->write.token).qualifier);
    }
    for (const std::string& family : reads_all ? group.table.families : std::vector<std::string>())
      columns_.Add(family);
    is_fenced_ = is_internal_ || !hidden.families().empty();
    if (is_fenced_) hidden.Add(kTokenFamily, kFenceQualifier);
    pb::Get get;
    get.set_row(group.row());
    AddColumns(columns_, get);
    AddColumns(hidden, get);
    if (!get.columns().empty()) get_ = get.SerializeAsString();
  }

  Task<Rewritten> Run(bool may_give_up) {
    std::optional<Cells> found;
    for (; !may_give_up || conflicts_ < kConflictsMax; ++conflicts_) {
      if (Clock::now() >= group_.deadline()) {
        throw Error(Code::kUnavailable, "row {} kept being changed by others until the time was up",
                    Quoted(group_.row()));
      }
      if (!found) found = co_await Read(get_);
      now_ = SystemTime();
      if (is_fenced_) now_ = co_await TimeNotBehindCluster(group_);
      std::optional<Rehearsal> rehearsal;
      const std::function<void()> rehearse = [&] {
        Load(found->block);
        rehearsal.emplace(Rehearsal::Of(group_, stored_, hidden_, now_));
      };
      if ((found->block.size() * group_.members.size()) + get_.size() + bytes_ > kQuickBytesMax) {
        co_await group_.cluster.pool().Run(rehearse);
      } else {
        rehearse();
      }
      Action action{group_.row()};
      const Rewritten outcome = co_await Store(*rehearsal, action);
      if (outcome == Rewritten::kNotTogether) co_return outcome;
      found = std::move(action.found);
      if (outcome == Rewritten::kContended) continue;
      for (size_t index = 0; PendingWrite * member : group_.members)
        member->result = std::move(rehearsal->results[index++]);
      co_return Rewritten::kDone;
    }
    co_return Rewritten::kContended;
  }

 private:
  Task<Cells> Read(const std::string& get) {
    if (get.empty()) co_return Cells();
    Action action{.row = group_.row(), .get = get, .reply_bytes_max = group_.cluster.options().held_row_bytes_max};
    co_await group_.cluster.Perform(group_.table, action, group_.deadline());
    co_return std::move(*action.found);
  }

  void Load(std::string_view block) {
    stored_.clear();
    hidden_.clear();
    while (!block.empty()) {
      const CellView cell = TakeCell(block).cell;
      StoredCells& cells = cell.family == kTokenFamily ? hidden_ : stored_;
      cells.emplace_hint(cells.end(), Column{std::string(cell.family), std::string(cell.qualifier)},
                         Version{cell.timestamp, std::string(cell.value), cell.ttl_ms});
    }
  }

  Task<Rewritten> Store(const Rehearsal& rehearsal, Action& action) {
    if (rehearsal.draft.empty() && rehearsal.records.empty()) co_return Rewritten::kDone;
    Mutations mutations(action, group_.table);
    for (const auto& [column, record] : rehearsal.records) mutations.Add(record);
    Guard guard = GuardOfReads();
    if (is_internal_) {
      AddInLogicalTime(rehearsal.draft, mutations);
    } else {
      if (!guard.is_testable() && is_fenced_) {
        const bool added = co_await AddFirstFence();
        if (!added) co_return Rewritten::kContended;
        guard = GuardOfReads();
      }
      if (!guard.is_testable()) guard = GuardOfAbsentCondition();
      const std::optional<Timestamp> present = co_await PresentIfLeftBehind(rehearsal.draft, guard);
      if (present && group_.members.size() > 1) co_return Rewritten::kNotTogether;
      std::optional<Backdating> backdating;
      if (NeedsBackdating(rehearsal.draft, group_.members.front()->write)) {
        backdating = co_await Backdate(group_, rehearsal.draft, stored_, guard, conflicts_ < kConflictsMax);
        if (backdating->is_overtaken) co_return Rewritten::kContended;
      }
      AddInServerTime(rehearsal.draft, backdating, present, guard, mutations);
    }
    mutations.Finish(group_.durability());
    if (!action.writes()) co_return Rewritten::kDone;
    guard.WriteTo(action);
    // A loser that is told the new state at once is then ahead of the winner, so gateways take turns.
    if (conflicts_ > 0) action.get = get_;
    const bool applied = co_await Commit(action);
    co_return applied ? Rewritten::kDone : Rewritten::kContended;
  }

  [[nodiscard]] Guard GuardOfReads() const {
    Guard guard;
    if (is_fenced_) guard.Expect(FenceColumn(), Find(hidden_, FenceColumn()));
    if (is_internal_) return guard;
    for (const auto& [family, qualifiers] : columns_.families()) {
      if (qualifiers.empty()) throw Error(Code::kUnsupported, "on HBase, an update of a table has to name its columns");
      for (const std::string& qualifier : qualifiers)
        guard.Expect({family, qualifier}, Find(stored_, {family, qualifier}));
    }
    return guard;
  }

  // For a lone write whose columns are all absent. It deletes the newest version of none, so only its condition counts.
  [[nodiscard]] Guard GuardOfAbsentCondition() const {
    const PendingWrite& only = *group_.members.front();
    if (only.traits.accumulates() || only.write.decider)
      throw Error(Code::kUnsupported, "on HBase, one write cannot depend on several columns that are absent");
    Guard guard;
    if (only.write.condition) guard.Expect(only.write.condition->column, nullptr);
    return guard;
  }

  // Whether there are puts that are not meant to follow this column's cell, wherever in time that is.
  [[nodiscard]] bool HasPutsApartFrom(const Column& column, const RowDraft& draft) const {
    if (group_.members.size() > 1) {
      return std::ranges::any_of(draft.puts(), [&column](const auto& put) { return put.second.column != column; });
    }
    const PendingWrite& only = *group_.members.front();
    const bool tests_it = only.write.condition && only.write.condition->column == column;
    return only.traits.puts && !only.traits.accumulates() && !tests_it;
  }

  // The server's time, if the guard's latest cell would take other puts into the future, where later writes miss them.
  Task<std::optional<Timestamp>> PresentIfLeftBehind(const RowDraft& draft, const Guard& guard) {
    const Column* const column = guard.latest_column();
    const Version* const latest = column ? Find(stored_, *column) : nullptr;
    std::optional<Timestamp> present;
    if (latest && latest->timestamp > SystemTime() && HasPutsApartFrom(*column, draft)) {
      const Timestamp now = co_await ReadServerClock(group_, column->family);
      if (latest->timestamp > now) present = now;
    }
    co_return present;
  }

  // It gives the guard a cell to find. False if there is one by now.
  Task<bool> AddFirstFence() {
    const Change fence = NewFence(0);
    Action action{.row = group_.row(), .is_repeatable = true};
    Mutations mutations(action, group_.table);
    mutations.Add(fence);
    mutations.Finish(Durability::kTableDefault);
    SetCondition(action, {fence.column, CompareOp::kEqual, ""});
    co_await group_.cluster.Perform(group_.table, action, group_.deadline());
    hidden_[fence.column] = {0, fence.value};
    co_return action.applied;
  }

  void AddInLogicalTime(const RowDraft& draft, Mutations& mutations) {
    Timestamp latest = now_ - 1;
    if (const Version* fence = Find(hidden_, FenceColumn())) {
      std::string_view fields = fence->value;
      latest = std::max(latest, FieldReader<ThrowForeignCell>::TakeNumber<Timestamp>(fields));
    }
    for (const auto& [column, version] : stored_) latest = std::max(latest, version.timestamp);
    if (latest >= kEndOfTime / 2) ThrowForeignCell();
    Timestamp time = latest + 1;
    for (const Change& deletion : draft.deletes()) mutations.Add(deletion, time);
    if (!draft.deletes().empty()) ++time;
    for (const auto& [key, put] : draft.puts()) mutations.Add(put, time);
    new_fence_ = NewFence(time);
    mutations.Add(new_fence_);
  }

  void AddInServerTime(const RowDraft& draft, const std::optional<Backdating>& backdating,
                       std::optional<Timestamp> present, const Guard& guard, Mutations& mutations) {
    for (const Change& deletion : draft.deletes()) {
      if (!backdating || deletion.timestamp || deletion.kind == ChangeKind::kDeleteVersion) {
        mutations.Add(deletion);
      } else if (backdating->deleted_at) {
        mutations.Add(deletion, backdating->deleted_at);
      }
    }
    std::optional<Timestamp> put_at = backdating ? backdating->put_at : std::nullopt;
    if (present && !put_at) put_at = std::max(*present, backdating ? backdating->removes_until + 1 : 0);
    for (const auto& [key, put] : draft.puts()) mutations.Add(put, put.timestamp ? put.timestamp : put_at);
    if (!is_fenced_) return;
    new_fence_ = NewFence(0);
    // It must not follow a cell into the future, or it would take the row's later writes there.
    const Version* const latest = guard.latest_column() ? Find(stored_, *guard.latest_column()) : nullptr;
    const Version* const fence = Find(hidden_, FenceColumn());
    if (latest && latest->timestamp > now_) new_fence_.timestamp = std::max(now_, fence ? fence->timestamp : 0);
    mutations.Add(new_fence_);
  }

  Task<bool> Commit(Action& action) {
    std::optional<Error> doubt;
    try {
      co_await group_.cluster.Perform(group_.table, action, group_.deadline());
      co_return action.applied;
    } catch (const Error& error) {
      if (error.code() != Code::kOutcomeUnknown || !is_fenced_) throw;
      doubt = error;
    }
    // The fence lets at most one copy through, and afterwards tells whose write was the last.
    try {
      action.is_repeatable = true;
      co_await group_.cluster.Perform(group_.table, action, group_.deadline());
      if (action.applied) co_return true;
      const Cells found = co_await Read(get_);
      Load(found.block);
    } catch (const Error&) {
      throw Error(*doubt);
    }
    const Version* const fence = Find(hidden_, FenceColumn());
    if (!fence || fence->value != new_fence_.value) throw Error(*doubt);
    co_return true;
  }

  const WriteGroup& group_;
  bool is_internal_;
  bool is_fenced_;
  ColumnSet columns_;
  std::string get_;
  size_t bytes_ = 0;

  int conflicts_ = 0;
  Timestamp now_ = 0;
  StoredCells stored_;
  StoredCells hidden_;
  Change new_fence_;
};

}  // namespace

Task<Rewritten> Rewrite(const WriteGroup& group, bool may_give_up) {
  Rewriter rewriter(group);
  co_return co_await rewriter.Run(may_give_up);
}

}  // namespace cellar::hbase
