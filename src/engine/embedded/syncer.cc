#include "engine/embedded/syncer.h"

#include <pthread.h>

#include <algorithm>
#include <map>

#include "base/scheduling.h"
#include "engine/embedded/figures.h"

namespace cellar::embedded {
namespace {

constexpr std::chrono::milliseconds kUnawaitedWriteDelay(20);
// A sync costs as much CPU as several writes. So when many clients are writing, it waits briefly for those that the
// last one released to come back. A few clients never wait.
constexpr size_t kCrowd = 8;
constexpr std::chrono::microseconds kGatheringMax(400);

}  // namespace

Syncer::Syncer(const Database& database, std::function<void(const std::string&)> on_failure)
    : database_(database),
      on_failure_(std::move(on_failure)),
      durable_(database->GetLatestSequenceNumber()),
      thread_([this] { Serve(); }) {
  pthread_setname_np(thread_.native_handle(), "cellar-sync");
}

void Syncer::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    wanted_.notify_one();
  }
  if (thread_.joinable()) thread_.join();
}

Task<> Syncer::Reach(Sequence sequence, Code failure) {
  struct Turn : std::suspend_always {
    Syncer* syncer;
    Sequence sequence;

    [[nodiscard]] bool await_suspend(std::coroutine_handle<> task) const {
      return syncer->Enqueue({sequence, Continuation(task)});
    }
  };
  if (durable() >= sequence) co_return;
  Turn turn{{}, this, sequence};
  co_await turn;
  if (durable() >= sequence) co_return;
  throw Error(failure, "{}the store could not sync its log and is reopening",
              failure == Code::kOutcomeUnknown ? "outcome unknown: " : "");
}

bool Syncer::Enqueue(const Waiter& waiter) {
  std::unique_lock lock(mutex_);
  if (failed_ || durable() >= waiter.sequence) return false;
  waiters_.push_back(waiter);
  const bool wakes = waiters_.size() == 1 || waiters_.size() == expected_waiters_;
  lock.unlock();
  if (wakes) wanted_.notify_one();
  return true;
}

void Syncer::SyncSoon() {
  if (sync_soon_.exchange(true)) return;
  const std::lock_guard lock(mutex_);
  wanted_.notify_one();
}

void Syncer::Fail(const std::string& reason) {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(failed_, true)) return;
  }
  on_failure_(reason);
  ReleaseWaiters();
}

void Syncer::Serve() {
  RunThisThreadPromptly();
  const auto is_urgent = [this] { return stopping_ || !waiters_.empty(); };
  for (bool last = false; !last;) {
    std::unique_lock lock(mutex_);
    wanted_.wait(lock, [&] { return is_urgent() || sync_soon_; });
    wanted_.wait_for(lock, kUnawaitedWriteDelay, is_urgent);
    wanted_.wait_for(lock, kGatheringMax, [this] { return waiters_.size() >= expected_waiters_; });
    if (failed_) return;
    last = stopping_;
    lock.unlock();
    Sync();
  }
}

void Syncer::Sync() {
  sync_soon_ = false;
  // A write is in the log before its sequence number is published.
  const Sequence covered = database_->GetLatestSequenceNumber();
  if (covered == durable()) {
    ReleaseWaiters();
    return;
  }
  const monitor::Clock::time_point start = monitor::Clock::now();
  if (const rocksdb::Status status = database_->FlushWAL(true); !status.ok()) {
    Fail(status.ToString());
    return;
  }
  activity.syncs.Add(monitor::Clock::now() - start);
  durable_.store(covered, std::memory_order_release);
  ReleaseWaiters();
  database_.sync_record().Note(covered);
}

void Syncer::ReleaseWaiters() {
  // One hand-over for each network thread, however many of its calls were waiting.
  std::map<Executor*, std::vector<std::coroutine_handle<>>> released;
  {
    const std::lock_guard lock(mutex_);
    const size_t waiting = waiters_.size();
    const size_t done = std::erase_if(waiters_, [&](const Waiter& waiter) {
      if (!failed_ && waiter.sequence > durable()) return false;
      released[waiter.continuation.executor].push_back(waiter.continuation.task);
      return true;
    });
    expected_waiters_ = done >= kCrowd ? waiting : 0;
  }
  for (auto& [executor, tasks] : released) {
    executor->Post([tasks = std::move(tasks)] {
      for (const std::coroutine_handle<> task : tasks) task.resume();
    });
  }
}

}  // namespace cellar::embedded
