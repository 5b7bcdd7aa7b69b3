#pragma once

#include <rocksdb/cache.h>
#include <rocksdb/slice.h>

#include <atomic>
#include <chrono>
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

  [[nodiscard]] size_t used_bytes() const { return cache_->GetUsage(); }
  [[nodiscard]] size_t bytes_max() const { return cache_->GetCapacity(); }
  void Resize(size_t bytes) { cache_->SetCapacity(bytes); }

  // Compaction drops expired cells without telling the cache, and a longer TTL would show the difference. So a change
  // of families empties it, and so does the end of a compaction that began before that.
  void NoteFamilyChange();
  void NoteCompaction(std::chrono::microseconds duration);

 private:
  std::shared_ptr<rocksdb::Cache> cache_;
  // Entries of an earlier generation count as absent.
  std::atomic<uint64_t> generation_ = 0;
  std::atomic<std::chrono::steady_clock::time_point> families_changed_at_{};
};

}  // namespace cellar::embedded
