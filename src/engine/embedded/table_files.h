#pragma once

#include <rocksdb/table.h>

#include <memory>

namespace cellar::embedded {

// How RocksDB lays out its files of entries, and caches their blocks.
std::shared_ptr<rocksdb::TableFactory> TableFiles(size_t cache_bytes);

}  // namespace cellar::embedded
