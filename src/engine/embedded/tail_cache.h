#pragma once

#include <rocksdb/cache.h>
#include <rocksdb/slice.h>

#include <memory>
#include <string>
#include <string_view>

#include "engine/embedded/effort.h"

namespace cellar::embedded {

// The newest tails of the rows in use. A small row is its tail, so most gets and writes never search RocksDB.
// An entry is added or removed only under its row's lock, and is absent while a write of it is in progress.
class TailCache {
 public:
  explicit TailCache(size_t bytes);

  // False if it is not cached.
  bool Find(std::string_view key, Effort& effort, rocksdb::PinnableSlice& page);

  void Add(std::string_view key, std::string_view page);
  void Remove(std::string_view key) { cache_->Erase(key); }
  void Clear() { cache_->EraseUnRefEntries(); }

 private:
  std::shared_ptr<rocksdb::Cache> cache_;
};

}  // namespace cellar::embedded
