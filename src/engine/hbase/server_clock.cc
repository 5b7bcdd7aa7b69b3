#include "engine/hbase/server_clock.h"

#include <absl/random/random.h>

#include "base/bytes.h"
#include "engine/hbase/mutations.h"

namespace cellar::hbase {

// No call tells the time. An increment of a new column does, and a delete in the same write hides it for good.
Task<Timestamp> ReadServerClock(const WriteGroup& group, const std::string& family) {
  thread_local absl::BitGen random;
  const Change increment{ChangeKind::kIncrement,
                         {family, fmt::format("cellar.clock.{:016x}", absl::Uniform<uint64_t>(random))},
                         BigEndian(int64_t{0})};
  Action action{.row = group.row(), .is_repeatable = true};
  AddAccumulation(action, {&increment, 1}, Durability::kAsync, true);
  Mutations deletion(action, group.table);
  deletion.Add({ChangeKind::kDeleteColumn, increment.column});
  deletion.Finish(Durability::kAsync);
  co_await group.cluster.Perform(group.table, action, group.deadline());
  co_return TakeCell(action.accumulated.block).cell.timestamp;
}

}  // namespace cellar::hbase
