#pragma once

#include <rocksdb/db.h>

#include <memory>

#include "engine/embedded/options.h"

// What must be known of a store's files before RocksDB is let loose on them, as its recovery deletes all that it cannot
// account for.
namespace cellar::embedded {

std::filesystem::path StoreIn(const std::filesystem::path& directory);

enum class Finding : uint8_t { kNoStore, kSound, kTornManifest };

// Changes nothing. Throws kCorruption if the store is damaged, or has lost writes that were synced.
Finding Examine(const Options& options, rocksdb::Options settings);

rocksdb::Status OpenReadOnly(const Options& options, const rocksdb::Options& settings,
                             std::unique_ptr<rocksdb::DB>& db);

// Leaves in the logs only what is on the disk, so that they can be read without being recovered. That needs no space.
void SyncLogs(const Options& options);

// Unlike a full disk, that does not pass by itself.
bool LacksPermissions(const Options& options);

// Whether the disk takes writes, and has space for a table file of all that is in the logs.
bool HasRoomToRecover(const Options& options);

}  // namespace cellar::embedded
