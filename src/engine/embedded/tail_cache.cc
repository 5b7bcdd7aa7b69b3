#include "engine/embedded/tail_cache.h"

namespace cellar::embedded {
namespace {

// A larger one would push out many, to save little of its own cost.
constexpr size_t kPageBytesMax = 8 * kKiB;
constexpr int kShardBits = 6;

void Free(const rocksdb::Slice& /*key*/, void* page) { delete static_cast<std::string*>(page); }

void Release(void* cache, void* handle) {
  static_cast<rocksdb::Cache*>(cache)->Release(static_cast<rocksdb::Cache::Handle*>(handle));
}

}  // namespace

TailCache::TailCache(size_t bytes) : cache_(rocksdb::NewLRUCache(bytes, kShardBits)) {}

bool TailCache::Find(std::string_view key, Effort& effort, rocksdb::PinnableSlice& page) {
  rocksdb::Cache::Handle* const entry = cache_->Lookup(key);
  if (!entry) return false;
  page.PinSlice(*static_cast<const std::string*>(cache_->Value(entry)), &Release, cache_.get(), entry);
  effort.SpendOnEntry(page.size());
  return true;
}

void TailCache::Add(std::string_view key, std::string_view page) {
  if (page.size() > kPageBytesMax) return;
  // The allocator rounds a size up by an eighth on average.
  const size_t charge = sizeof(std::string) + page.size() + (page.size() / 8);
  // It fails only by not keeping the page, which it then frees.
  cache_->Insert(key, new std::string(page), charge, &Free).PermitUncheckedError();
}

}  // namespace cellar::embedded
