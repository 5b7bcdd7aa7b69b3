#pragma once

#include <rocksdb/db.h>

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "base/error.h"
#include "base/executor.h"
#include "engine/embedded/database.h"

namespace cellar::embedded {

using Sequence = rocksdb::SequenceNumber;

// Writes go to RocksDB's log without a sync. One thread syncs it whenever someone waits, so all the writes made
// during one sync share the next.
class Syncer {
 public:
  // `on_failure` is called once, with the reason. No sync is tried after that: it could succeed without the lost data.
  Syncer(const Database& database, std::function<void(const std::string&)> on_failure);
  Syncer(const Syncer&) = delete;
  Syncer& operator=(const Syncer&) = delete;
  ~Syncer() { Stop(); }

  // Syncs what is left. Nothing may be written afterwards.
  void Stop();

  [[nodiscard]] Sequence durable() const { return durable_.load(std::memory_order_acquire); }

  // These end once everything up to `sequence` is on disk. If that cannot be known, the first, for a call that
  // wrote, throws kOutcomeUnknown, and the second kUnavailable.
  Task<> RequireWritten(Sequence sequence) { return Reach(sequence, Code::kOutcomeUnknown); }
  Task<> RequireSeen(Sequence sequence) { return Reach(sequence, Code::kUnavailable); }

  // There is a write that nobody waits for.
  void SyncSoon();
  void Fail(const std::string& reason);

 private:
  struct Waiter {
    Sequence sequence;
    Continuation continuation;
  };

  Task<> Reach(Sequence sequence, Code failure);
  bool Enqueue(const Waiter& waiter);
  void Serve();
  void Sync();
  void ReleaseWaiters();

  const Database& database_;
  std::function<void(const std::string&)> on_failure_;
  std::atomic<Sequence> durable_;
  std::atomic<bool> sync_soon_ = false;
  std::mutex mutex_;
  std::condition_variable wanted_;
  std::vector<Waiter> waiters_;
  // How many the next sync may wait for: in a crowd, those just released and those still waiting.
  size_t expected_waiters_ = 0;
  bool failed_ = false;
  bool stopping_ = false;
  std::jthread thread_;
};

}  // namespace cellar::embedded
