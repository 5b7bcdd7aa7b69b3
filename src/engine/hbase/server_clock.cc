#include "engine/hbase/server_clock.h"

#include <absl/random/random.h>

#include "base/bytes.h"
#include "engine/hbase/mutations.h"
#include "engine/hbase/token_family.h"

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
  const Timestamp time = TakeCell(action.accumulated.block).cell.timestamp;
  if (time < 0 || time >= kEndOfTime / 2) throw Error(Code::kUnavailable, "HBase's clock reads {} ms", time);
  co_return time;
}

Task<Timestamp> TimeNotBehindCluster(const WriteGroup& group) {
  // Well within the margin by which a record outlives its token.
  constexpr Timestamp kLagMaxMs = 10'000;
  constexpr std::chrono::seconds kTrustedFor(10);
  std::optional<ClockReading>& reading = group.cluster.clock_reading();
  const auto cluster_time = [&reading] {
    return reading->time + ((Clock::now() - reading->at) / std::chrono::milliseconds(1));
  };
  const auto lags = [&cluster_time] { return cluster_time() - SystemTime() > kLagMaxMs; };
  // It may be the cluster's clock that has been set since.
  if (!reading || (lags() && Clock::now() - reading->at > kTrustedFor)) {
    const std::string family(kTokenFamily);
    const Timestamp time = co_await ReadServerClock(group, family);
    reading = {time, Clock::now()};
  }
  co_return lags() ? cluster_time() : SystemTime();
}

}  // namespace cellar::hbase
