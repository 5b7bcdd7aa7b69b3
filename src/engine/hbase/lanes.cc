#include "engine/hbase/lanes.h"

#include <algorithm>

#include "base/hash.h"

namespace cellar::hbase {
namespace {

// So many of one call's writes are under way at a time, each window with a deadline of its own.
constexpr size_t kWindowWritesMax = 1024;
constexpr size_t kWindowKeyBytesMax = 4 * kMiB;
// A window with no more never waits for room.
constexpr size_t kFreeKeyBytes = 64 * kKiB;

std::span<const RowWrite> FirstWindowOf(std::span<const RowWrite> writes) {
  size_t count = 1;
  for (size_t key_bytes = KeyBytesOf(writes.front()); count < std::min(writes.size(), kWindowWritesMax); ++count) {
    key_bytes += KeyBytesOf(writes[count]);
    if (writes[count - 1].failure_ends_batch || key_bytes > kWindowKeyBytesMax) break;
  }
  return writes.first(count);
}

bool WentUnanswered(const WriteResult& result) {
  const std::optional<Error> error = result.failure ? ErrorIn(result.failure) : std::nullopt;
  return error && (error->code() == Code::kUnavailable || error->code() == Code::kOutcomeUnknown);
}

}  // namespace

Lanes::Lanes(const Options& options, ThreadPool& pool) : key_copies_(KeyCopyBytesMax(options)) {
  while (lanes_.size() < options.threads) lanes_.emplace_back(options, pool);
}

Lane& Lanes::ForNextRead() {
  thread_local size_t reads = 0;
  return lanes_[reads++ % lanes_.size()];
}

Task<std::vector<WriteResult>> Lanes::Write(const TableName& table, std::span<const RowWrite> writes) {
  std::vector<WriteResult> results(writes.size());
  std::exception_ptr given_up;
  for (size_t start = 0; start < writes.size();) {
    const std::span<const RowWrite> window = FirstWindowOf(writes.subspan(start));
    const std::span<WriteResult> outcomes = std::span(results).subspan(start, window.size());
    if (given_up) {
      std::ranges::fill(outcomes, WriteResult{.failure = given_up});
    } else {
      const Deadline deadline = lanes_.front().cluster.NewDeadline();
      co_await WriteWindow(table, window, outcomes, deadline);
      // Each further window could take as long again.
      if (AreClose(std::min(Clock::now(), deadline), deadline) && std::ranges::any_of(outcomes, WentUnanswered)) {
        given_up = std::make_exception_ptr(Error(Code::kUnavailable, "HBase did not take the earlier writes in time"));
      }
    }
    start += window.size();
    if (!window.back().failure_ends_batch || !results[start - 1].failure) continue;
    results.resize(start);
    break;
  }
  co_return results;
}

Task<> Lanes::WriteWindow(const TableName& table, std::span<const RowWrite> writes, std::span<WriteResult> results,
                          Deadline deadline) {
  std::vector<std::vector<RowWrites::Errand>> shares(lanes_.size());
  size_t key_bytes = 0;
  for (size_t i = 0; i < writes.size(); ++i) {
    shares[StableHash(writes[i].row) % lanes_.size()].push_back({&writes[i], &results[i]});
    key_bytes += KeyBytesOf(writes[i]);
  }
  Lease room(key_copies_);
  if (key_bytes > kFreeKeyBytes) co_await room.WaitFor(key_bytes);
  TaskGroup group;
  for (size_t i = 0; i < lanes_.size(); ++i) {
    if (!shares[i].empty()) group.Start(RunOn(lanes_[i].loop, lanes_[i].writes.Write(table, shares[i], deadline)));
  }
  co_await group.Join();
}

void Lanes::Forget(const TableName& table) {
  for (Lane& lane : lanes_) lane.loop.Post([&lane, table] { lane.cluster.Table(table)->Forget(); });
}

}  // namespace cellar::hbase
