#pragma once

#include <rocksdb/db.h>

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>

#include "engine/embedded/log_replay.h"
#include "engine/embedded/options.h"
#include "engine/embedded/sync_record.h"

namespace cellar::embedded {

// How a store is opened again after a failure.
struct Reopening {
  // The last write that was synced. The logs may seem to hold later ones that are not on the disk.
  std::optional<rocksdb::SequenceNumber> synced{};
  bool is_read_only = false;
};

// RocksDB, opened with Cellar's settings.
class Database {
 public:
  struct Observers {
    // Called when a flush or compaction fails and writes can no longer go on.
    std::function<void(const std::string&)> on_failure;
    std::function<void(std::chrono::microseconds duration)> on_compacted;
  };

  // Throws kCorruption, and leaves the files as they are, if they have lost writes that were synced.
  Database(const Options& options, const Reopening& reopening,
           std::shared_ptr<rocksdb::CompactionFilterFactory> reclaimer, Observers observers);

  // Cuts short the pauses of RocksDB's threads.
  void PrepareToClose() { closing_.request_stop(); }

  [[nodiscard]] bool is_read_only() const { return !sync_record_; }
  [[nodiscard]] SyncRecord& sync_record() const { return *sync_record_; }
  rocksdb::DB& operator*() const { return *db_; }
  rocksdb::DB* operator->() const { return db_.get(); }

 private:
  std::unique_ptr<SyncRecord> sync_record_;
  LogReplay replay_;
  std::stop_source closing_;
  std::unique_ptr<rocksdb::Env> env_;
  std::unique_ptr<rocksdb::DB> db_;
};

// Whether RocksDB holds writes back until flushes or compaction catch up.
bool IsStalled(rocksdb::DB& db);

}  // namespace cellar::embedded
