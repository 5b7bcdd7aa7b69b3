#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>

#include "base/bytes.h"
#include "model/cell.h"
#include "model/token.h"

namespace rocksdb {
class FileSystem;
}

namespace cellar::embedded {

struct Options {
  std::filesystem::path directory;
  size_t block_cache_bytes = 32 * kMiB;
  size_t tail_cache_bytes = 32 * kMiB;
  size_t memtable_bytes = 32 * kMiB;  // All memtables together.
  // The stored pages that one write may change, and the memory that such large writes share.
  size_t rewrite_bytes_max = 64 * kMiB;
  std::chrono::milliseconds token_window = kDefaultTokenWindow;
  // What all tables' and namespaces' schemas may grow to in memory.
  size_t schema_bytes_max = SIZE_MAX;

  // Tests replace these, to expire a cell without sleeping or to make the disk fail.
  std::function<Timestamp()> clock = SystemTime;
  std::shared_ptr<rocksdb::FileSystem> file_system{};
};

}  // namespace cellar::embedded
