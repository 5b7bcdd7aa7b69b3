#include "engine/hbase/row_queue.h"

#include <algorithm>

#include "engine/hbase/direct_write.h"
#include "engine/hbase/rehearsal.h"
#include "engine/hbase/rewrite.h"

namespace cellar::hbase {
namespace {

constexpr std::chrono::milliseconds kClockTick(1);
constexpr size_t kGroupWritesMax = 512;
constexpr size_t kGroupBytesMax = kMiB;

size_t CountOf(const ColumnSet& columns) {
  size_t count = 0;
  for (const auto& [family, qualifiers] : columns.families()) count += qualifiers.size();
  return count;
}

// How many of the first writes fit in a group, and are each accepted by `joins`.
template <typename Joins>
size_t CountJoining(const std::deque<PendingWrite*>& waiting, Joins joins) {
  const PendingWrite& first = *waiting.front();
  size_t count = 1;
  for (size_t bytes = first.traits.bytes; count < std::min(waiting.size(), kGroupWritesMax) && !first.is_alone;
       ++count) {
    const PendingWrite& next = *waiting[count];
    bytes += next.traits.bytes;
    // A table's default may be stronger or weaker than any other durability.
    const bool is_alike = next.write.durability == first.write.durability && AreClose(next.deadline, first.deadline);
    if (next.is_alone || bytes > kGroupBytesMax || !is_alike || !joins(next)) break;
  }
  return count;
}

// Whether HBase's own call will do, once others have changed the row too often for a rewrite.
bool MayGoDirectly(const PendingWrite& pending) {
  // A test for equality either keeps holding or ends the write, so it gets through any contention.
  return pending.traits.is_direct &&
         !(pending.traits.frees_tested_column && pending.write.condition->op == CompareOp::kEqual);
}

// Its client may go on through another gateway, which knows nothing of the rest. A backdated delete has had it.
bool AnswersAfterRest(const WriteGroup& group, bool was_rewritten) {
  const PendingWrite& done = *group.members.front();
  const bool was_backdated = was_rewritten && done.traits.frees_tested_column;
  return done.traits.deletes && done.result.applied && !was_backdated && !group.table.name.is_internal();
}

// A family can be written before the schema is next read, and a delete of the row must not miss it.
void LearnFamilies(const RowWrite& write, std::vector<std::string>& families) {
  const auto learn = [&families](const std::string& family) {
    if (std::ranges::find(families, family) == families.end()) families.push_back(family);
  };
  for (const Change& change : write.changes) {
    if (!change.is_delete()) learn(change.column.family);
  }
  if (!write.decider) return;
  for (const auto& [family, qualifiers] : write.decider->columns.families()) learn(family);
}

void Finish(PendingWrite& write) {
  const std::optional<Error> error =
      write.is_in_doubt && write.result.failure ? ErrorIn(write.result.failure) : std::nullopt;
  if (error && error->code() != Code::kOutcomeUnknown) {
    write.result.failure = std::make_exception_ptr(
        Error(Code::kOutcomeUnknown, "HBase may or may not have applied the write: {}", error->what()));
  }
  write.done.Finish();
}

}  // namespace

RowQueue::Plan RowQueue::PlanDirect() const {
  const PendingWrite& first = *waiting_.front();
  return {CountJoining(waiting_, [&first](const PendingWrite& next) { return FoldsDirectly(first, next); })};
}

RowQueue::Plan RowQueue::PlanRewrite() const {
  if (table_->name.is_internal())
    return {CountJoining(waiting_, [](const PendingWrite& /*next*/) { return true; }), true};
  const auto is_simple = [](const PendingWrite& each) { return !each.traits.deletes && !each.traits.names_timestamps; };
  const auto follows_cells = [](const PendingWrite* each) { return !each->traits.puts && !each->traits.deletes; };
  const PendingWrite& first = *waiting_.front();
  ColumnSet columns;
  AddColumnsRead(first.write, columns);
  // Without a fence, a guard can test only one column.
  const auto joins = [&](const PendingWrite& next) {
    AddColumnsRead(next.write, columns);
    return is_simple(first) && is_simple(next) && first.write.token.has_value() == next.write.token.has_value() &&
           (first.write.token || CountOf(columns) <= 1);
  };
  const size_t count = CountJoining(waiting_, joins);
  return {count, true, std::all_of(waiting_.begin(), waiting_.begin() + count, follows_cells)};
}

RowQueue::Plan RowQueue::PlanNext() const {
  const PendingWrite& first = *waiting_.front();
  if (table_->name.is_internal() || !first.traits.is_direct) return PlanRewrite();
  if (is_contended_) return PlanDirect();
  if (first.traits.frees_tested_column) return PlanRewrite();
  // A rewrite costs a read, but it need not wait for the clock, and it takes many conditions at once.
  const bool would_wait =
      first.traits.increments && first.write.changes.size() == 1 && Clock::now() < increment_passed_at_;
  if (!would_wait && !(first.write.condition && !first.traits.accumulates() && waiting_.size() > 2))
    return PlanDirect();
  const Plan rewrite = PlanRewrite();
  return (would_wait ? rewrite.follows_cells && !first.write.condition : rewrite.writes > 2) ? rewrite : PlanDirect();
}

Task<> RowQueue::Drain() {
  while (!waiting_.empty()) co_await WriteNext();
}

Task<> RowQueue::WriteNext() {
  if (Clock::now() < delete_passed_at_) co_await cluster_.loop().SleepUntil(delete_passed_at_);
  const Plan plan = PlanNext();
  if (!plan.follows_cells && Clock::now() < increment_passed_at_)
    co_await cluster_.loop().SleepUntil(increment_passed_at_);
  const std::vector<PendingWrite*> members(waiting_.begin(), waiting_.begin() + plan.writes);
  waiting_.erase(waiting_.begin(), waiting_.begin() + plan.writes);
  const WriteGroup group{cluster_, *table_, members};
  const WriteTraits first = members.front()->traits;
  const bool is_internal = table_->name.is_internal();

  Rewritten outcome = Rewritten::kDone;
  std::exception_ptr failure;
  try {
    if (plan.is_rewrite) {
      outcome = co_await Rewrite(group, MayGoDirectly(*members.front()) && !is_internal);
    } else {
      co_await SendDirectly(group);
    }
  } catch (...) {
    failure = std::current_exception();
  }
  is_contended_ = outcome == Rewritten::kContended;
  if (first.deletes && !is_internal) delete_passed_at_ = Clock::now() + kClockTick;
  if (first.accumulates() && !plan.is_rewrite) increment_passed_at_ = Clock::now() + kClockTick;

  if (failure) {
    Fail(members, failure);
  } else if (outcome != Rewritten::kDone) {
    for (PendingWrite* member : members) member->is_alone |= outcome == Rewritten::kNotTogether;
    waiting_.insert(waiting_.begin(), members.begin(), members.end());
  } else {
    if (AnswersAfterRest(group, plan.is_rewrite)) co_await cluster_.loop().SleepUntil(delete_passed_at_);
    for (PendingWrite* member : members) {
      const bool has_written = member->result.applied && !member->result.replayed;
      if (has_written && table_->takes_tokens && !is_internal) LearnFamilies(member->write, table_->families);
      Finish(*member);
    }
  }
}

void RowQueue::Fail(const std::vector<PendingWrite*>& members, const std::exception_ptr& failure) {
  const std::optional<Error> error = ErrorIn(failure);
  const Code code = error ? error->code() : Code::kInternal;
  const bool may_be_anyones =
      members.size() > 1 && (code == Code::kFamilyNotFound || code == Code::kRefused || code == Code::kTooLarge);
  std::vector<PendingWrite*> again;
  std::vector<PendingWrite*> failed;
  for (PendingWrite* member : members) {
    const bool has_time = Clock::now() < member->deadline;
    const bool can_find_out = code == Code::kOutcomeUnknown && member->write.token && has_time;
    member->is_in_doubt |= can_find_out;
    member->is_alone |= may_be_anyones;
    member->result = {.failure = can_find_out || may_be_anyones ? nullptr : failure};
    (member->result.failure ? failed : again).push_back(member);
  }
  waiting_.insert(waiting_.begin(), again.begin(), again.end());
  for (PendingWrite* member : failed) Finish(*member);
}

}  // namespace cellar::hbase
