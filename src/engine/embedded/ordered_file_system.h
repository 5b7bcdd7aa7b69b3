#pragma once

#include <rocksdb/file_system.h>

#include <memory>

#include "engine/embedded/sync_record.h"

namespace cellar::embedded {

// Lets RocksDB's files reach the disk only in an order from which it can recover:
//
// - What is appended to a write-ahead log stays in memory until it is synced. RocksDB syncs its logs in order, so none
//   gets ahead of the one before it. And it appends under a lock that every write needs, but syncs without it, so a
//   slow disk holds up only the syncer.
// - The names in a directory are synced before a log is first written, and before a rename makes a manifest current.
// - Once a log has failed, no file is created.
//
// `record` is told of each log, and must outlive the result.
std::shared_ptr<rocksdb::FileSystem> OrderedFileSystem(const std::shared_ptr<rocksdb::FileSystem>& base,
                                                       SyncRecord& record);

}  // namespace cellar::embedded
