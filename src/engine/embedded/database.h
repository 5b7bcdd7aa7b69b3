#pragma once

#include <rocksdb/db.h>

#include <functional>
#include <memory>

#include "engine/embedded/options.h"

namespace cellar::embedded {

// RocksDB, opened with Cellar's settings.
class Database {
 public:
  // `on_failure` is called, with RocksDB's lock held, when a flush or compaction fails and writes can no longer go on.
  Database(const Options& options, std::shared_ptr<rocksdb::CompactionFilterFactory> reclaimer,
           std::function<void(const std::string&)> on_failure);

  rocksdb::DB& operator*() const { return *db_; }
  rocksdb::DB* operator->() const { return db_.get(); }

 private:
  std::unique_ptr<rocksdb::Env> env_;
  std::unique_ptr<rocksdb::DB> db_;
};

}  // namespace cellar::embedded
