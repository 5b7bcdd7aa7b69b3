#pragma once

#include <rocksdb/file_system.h>

#include <memory>

namespace cellar::embedded {

// Keeps what is appended to a write-ahead log in memory until it is synced or closed. RocksDB appends under a lock
// that every write needs, but syncs without it, so a slow disk then holds up only the syncer.
std::unique_ptr<rocksdb::FSWritableFile> WriteOnlyAtSync(std::unique_ptr<rocksdb::FSWritableFile> log);

}  // namespace cellar::embedded
