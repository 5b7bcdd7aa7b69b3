#pragma once

#include <rocksdb/db.h>

#include <functional>
#include <memory>

#include "engine/embedded/options.h"
#include "engine/embedded/sync_record.h"

namespace cellar::embedded {

// RocksDB, opened with Cellar's settings.
class Database {
 public:
  struct Observers {
    // Called, with RocksDB's lock held, when a flush or compaction fails and writes can no longer go on.
    std::function<void(const std::string&)> on_failure;
    std::function<void(std::chrono::microseconds duration)> on_compacted;
  };

  // Throws kCorruption, and leaves the files as they are, if the log has lost writes that were synced.
  Database(const Options& options, std::shared_ptr<rocksdb::CompactionFilterFactory> reclaimer, Observers observers);

  [[nodiscard]] const SyncRecord& sync_record() const { return sync_record_; }
  rocksdb::DB& operator*() const { return *db_; }
  rocksdb::DB* operator->() const { return db_.get(); }

 private:
  SyncRecord sync_record_;
  std::unique_ptr<rocksdb::Env> env_;
  std::unique_ptr<rocksdb::DB> db_;
};

}  // namespace cellar::embedded
