#include "engine/hbase/row_writes.h"

#include <algorithm>

#include "engine/engine.h"
#include "engine/hbase/token_family.h"
#include "model/limits.h"

namespace cellar::hbase {
namespace {

// By default HBase answers a call of over 256 MiB by closing the connection, which other writes share.
constexpr size_t kWriteBytesMax = 250 * kMiB;

// A name too long for a cell's key would corrupt the block.
void RequireFamily(const TableName& table, const std::string& family) {
  if (family == kTokenFamily || family.size() > kFamilyNameBytesMax) ThrowFamilyNotFound(table, family);
}

}  // namespace

void RowWrites::RequireWritable(const KnownTable& table, const PendingWrite& pending) const {
  const RowWrite& write = pending.write;
  if (KeyBytesOf(write) > KeyCopyBytesMax(cluster_.options()) || pending.traits.bytes > kWriteBytesMax) {
    throw Error(
        Code::kTooLarge,
        "the write to row {} takes {} bytes on HBase, where each cell repeats the row's key; write fewer cells at once",
        Quoted(write.row), pending.traits.bytes);
  }
  if (write.condition) RequireFamily(table.name, write.condition->column.family);
  for (const Change& change : write.changes) RequireFamily(table.name, change.column.family);
  if (write.decider && write.decider->columns.families().contains(kTokenFamily))
    ThrowFamilyNotFound(table.name, kTokenFamily);
  if (write.token && !table.takes_tokens) {
    throw Error(Code::kRefused, "table {} takes no retry tokens until `cellar tokens enable` has been run for it",
                Quoted(table.name.text()));
  }
}

Task<> RowWrites::LearnSchema(KnownTable& table, std::span<const PendingWrite> writes, Deadline deadline) {
  const bool has_token =
      std::ranges::any_of(writes, [](const PendingWrite& each) { return each.write.token.has_value(); });
  const bool deletes_row =
      std::ranges::any_of(writes, [](const PendingWrite& each) { return each.traits.deletes_row; });
  const bool may_be_new = has_token && !table.takes_tokens;
  if (has_token || deletes_row || table.name.is_internal()) co_await catalog_.Refresh(table, deadline, may_be_new);
}

Task<> RowWrites::Write(const TableName& name, std::span<const Errand> errands, Deadline deadline) {
  const TablePointer table = cluster_.Table(name);
  Countdown done;
  std::vector<PendingWrite> pending;
  pending.reserve(errands.size());
  for (const Errand& errand : errands) pending.push_back({*errand.write, *errand.result, done, deadline});
  try {
    co_await LearnSchema(*table, pending, deadline);
  } catch (const Error&) {
    for (PendingWrite& each : pending) each.result.failure = std::current_exception();
    co_return;
  }
  DropRested();
  // All are queued before any is started, so that those of one row go together.
  std::vector<Queues::value_type*> idle;
  for (PendingWrite& each : pending) {
    try {
      RequireWritable(*table, each);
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
