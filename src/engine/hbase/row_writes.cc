#include "engine/hbase/row_writes.h"

#include <algorithm>

#include "engine/engine.h"
#include "engine/hbase/token_family.h"
#include "model/limits.h"

namespace cellar::hbase {
namespace {

// So many of one call's writes are under way at a time, each window with a deadline of its own.
constexpr size_t kWindowWritesMax = 1024;

// A name too long for a cell's key would corrupt the block.
void RequireFamily(const TableName& table, const std::string& family) {
  if (family == kTokenFamily || family.size() > kFamilyNameBytesMax) ThrowFamilyNotFound(table, family);
}

void RequireWritable(const KnownTable& table, const RowWrite& write) {
  if (write.condition) RequireFamily(table.name, write.condition->column.family);
  for (const Change& change : write.changes) RequireFamily(table.name, change.column.family);
  if (write.decider && write.decider->columns.families().contains(kTokenFamily))
    ThrowFamilyNotFound(table.name, kTokenFamily);
  if (write.token && !table.takes_tokens) {
    throw Error(Code::kRefused, "table {} takes no retry tokens until `cellar tokens enable` has been run for it",
                Quoted(table.name.text()));
  }
}

}  // namespace

Task<std::vector<WriteResult>> RowWrites::Write(const TableName& name, std::span<const RowWrite> writes) {
  const TablePointer table = cluster_.Table(name);
  std::vector<WriteResult> results(writes.size());
  for (size_t start = 0; start < writes.size();) {
    std::span<const RowWrite> window = writes.subspan(start, std::min(writes.size() - start, kWindowWritesMax));
    const auto last =
        std::find_if(window.begin(), window.end() - 1, [](const RowWrite& write) { return write.failure_ends_batch; });
    window = window.first(last - window.begin() + 1);
    co_await WriteWindow(table, window, std::span(results).subspan(start, window.size()));
    start += window.size();
    if (!window.back().failure_ends_batch || !results[start - 1].failure) continue;
    results.resize(start);
    break;
  }
  co_return results;
}

Task<> RowWrites::LearnSchema(KnownTable& table, std::span<const PendingWrite> writes, Deadline deadline) {
  const bool has_token =
      std::ranges::any_of(writes, [](const PendingWrite& each) { return each.write.token.has_value(); });
  const bool deletes_row =
      std::ranges::any_of(writes, [](const PendingWrite& each) { return each.traits.deletes_row; });
  const bool may_be_new = has_token && !table.takes_tokens;
  if (has_token || deletes_row || table.name.is_internal()) co_await catalog_.Refresh(table, deadline, may_be_new);
}

Task<> RowWrites::WriteWindow(const TablePointer& table, std::span<const RowWrite> writes,
                              std::span<WriteResult> results) {
  const Deadline deadline = cluster_.NewDeadline();
  Countdown done;
  std::vector<PendingWrite> pending;
  pending.reserve(writes.size());
  for (const RowWrite& write : writes) pending.push_back({write, results[pending.size()], done, deadline});
  try {
    co_await LearnSchema(*table, pending, deadline);
  } catch (const Error&) {
    std::ranges::fill(results, WriteResult{.failure = std::current_exception()});
    co_return;
  }
  DropRested();
  // All are queued before any is started, so that those of one row go together.
  std::vector<Queues::value_type*> idle;
  for (PendingWrite& each : pending) {
    try {
      RequireWritable(*table, each.write);
    } catch (const Error&) {
      each.result.failure = std::current_exception();
      continue;
    }
    Queues::value_type& entry = *queues_.try_emplace({table.get(), each.write.row}, cluster_, table).first;
    done.Add();
    entry.second.Add(each);
    if (!std::exchange(entry.second.is_draining, true)) idle.push_back(&entry);
  }
  for (Queues::value_type* entry : idle) Drain(*entry);
  co_await done;
}

Detached RowWrites::Drain(Queues::value_type& entry) {
  auto& [key, queue] = entry;
  co_await queue.Drain();
  queue.is_draining = false;
  if (queue.rested_at() > Clock::now()) {
    resting_.emplace_back(queue.rested_at(), key);
  } else {
    queues_.erase(queues_.find(key));
  }
}

void RowWrites::DropRested() {
  const Deadline now = Clock::now();
  for (; !resting_.empty() && resting_.front().first <= now; resting_.pop_front()) {
    const auto found = queues_.find(resting_.front().second);
    if (found != queues_.end() && !found->second.is_draining && found->second.rested_at() <= now) queues_.erase(found);
  }
}

}  // namespace cellar::hbase
