#include "engine/hbase/batcher.h"

#include <algorithm>

#include "base/bytes.h"

namespace cellar::hbase {
namespace {

// A server queues 300 calls by default, for all its clients.
constexpr size_t kCallsMax = 16;
constexpr size_t kAwaitedBytesMax = 48 * kMiB;
// So many are worth a call of their own, without waiting for more.
constexpr size_t kActionsEnough = 8;
constexpr std::chrono::microseconds kPatience(1000);
constexpr std::chrono::milliseconds kExpiryInterval(100);

// A server works through a call on one thread. There it reads each get by itself, and each conditional write waits for
// a sync of its own.
constexpr size_t kWeightMax = 4 * kMiB;
constexpr size_t kActionWeight = kWeightMax / 512;
constexpr size_t kGetWeight = kWeightMax / 33;
constexpr size_t kConditionWeight = kWeightMax / 9;

size_t WeightOf(const Action& action) {
  const size_t bytes = action.condition.size() + action.cells.size() + action.get.size();
  if (!action.condition.empty()) return kConditionWeight + bytes;
  return (action.get.empty() ? kActionWeight : kGetWeight) + bytes;
}

}  // namespace

void Batcher::Submit(Submission& submission) {
  submission.done.Add();
  waiting_.push_back(&submission);
  FlushSoon();
}

bool Batcher::is_full() const { return calls_ == kCallsMax / lanes_ || awaited_bytes_ >= kAwaitedBytesMax / lanes_; }

size_t Batcher::ReplyBytesOf(const Action& action) const {
  return std::max(action.expected_reply_bytes, recent_reply_bytes_);
}

// After the work that is ready on the loop, which may add to the batch.
void Batcher::FlushSoon() {
  if (waiting_.empty() || std::exchange(flush_is_posted_, true)) return;
  loop_.Post([this] {
    flush_is_posted_ = false;
    Flush(false);
  });
}

void Batcher::Flush(bool is_overdue) {
  for (bool goes_on = is_overdue || calls_ == 0 || waiting_.size() >= kActionsEnough;
       goes_on && !waiting_.empty() && !is_full();) {
    Send(TakeBatch());
  }
  if (waiting_.empty() || std::exchange(timer_is_set_, true)) return;
  const bool was_full = is_full();
  loop_.At(was_full ? Clock::now() + kExpiryInterval : last_sent_ + kPatience, [this, was_full] {
    timer_is_set_ = false;
    if (was_full) ExpireWaiting();
    Flush(Clock::now() >= last_sent_ + kPatience);
  });
}

std::vector<Submission*> Batcher::TakeBatch() {
  std::vector<Submission*> batch;
  size_t weight = 0;
  for (; !waiting_.empty(); waiting_.pop_front()) {
    Submission* const next = waiting_.front();
    weight += next->is_alone ? kWeightMax : WeightOf(next->action) + ReplyBytesOf(next->action);
    if (!batch.empty() && (weight > kWeightMax || !AreClose(next->deadline, batch.front()->deadline))) break;
    batch.push_back(next);
  }
  return batch;
}

Detached Batcher::Send(std::vector<Submission*> batch) {
  size_t expected_bytes = 0;
  for (const Submission* submission : batch) expected_bytes += ReplyBytesOf(submission->action);
  ++calls_;
  awaited_bytes_ += expected_bytes;
  last_sent_ = Clock::now();
  const size_t bytes_each = co_await SendTogether(connections_, batch);

  recent_reply_bytes_ = std::max(bytes_each, recent_reply_bytes_ - (recent_reply_bytes_ / 8));
  if (is_full()) loop_.Post([this] { Flush(true); });
  --calls_;
  awaited_bytes_ -= expected_bytes;
  FlushSoon();
  for (Submission* submission : batch) submission->done.Finish();
}

void Batcher::ExpireWaiting() {
  const auto is_in_time = [now = Clock::now()](const Submission* each) { return each->deadline > now; };
  const auto late = std::ranges::stable_partition(waiting_, is_in_time);
  const std::vector<Submission*> expired(late.begin(), late.end());
  waiting_.erase(late.begin(), late.end());
  for (Submission* submission : expired) {
    submission->failure = std::make_exception_ptr(
        Setback(Setback::Kind::kBusy, fmt::format("{} is too slow", submission->location.server_text)));
    submission->done.Finish();
  }
}

}  // namespace cellar::hbase
