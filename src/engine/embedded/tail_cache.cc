#include "engine/embedded/tail_cache.h"

namespace cellar::embedded {
namespace {

// A larger one would push out many, to save little of its own cost.
constexpr size_t kPageBytesMax = 8 * kKiB;
constexpr int kShardBits = 6;

struct Entry {
  uint64_t generation;
  std::string page;
};

void Free(const rocksdb::Slice& /*key*/, void* entry) { delete static_cast<Entry*>(entry); }

void Release(void* cache, void* handle) {
  static_cast<rocksdb::Cache*>(cache)->Release(static_cast<rocksdb::Cache::Handle*>(handle));
}

}  // namespace

TailCache::TailCache(size_t bytes) : cache_(rocksdb::NewLRUCache(bytes, kShardBits)) {}

bool TailCache::Find(std::string_view key, Effort& effort, rocksdb::PinnableSlice& page) {
  rocksdb::Cache::Handle* const handle = cache_->Lookup(key);
  if (!handle) return false;
  const auto& entry = *static_cast<const Entry*>(cache_->Value(handle));
  if (entry.generation != generation_) {
    cache_->Release(handle);
    return false;
  }
  page.PinSlice(entry.page, &Release, cache_.get(), handle);
  effort.SpendOnEntry(page.size());
  return true;
}

void TailCache::Add(std::string_view key, std::string_view page) {
  if (page.size() > kPageBytesMax) return;
  // The allocator rounds a size up by an eighth on average.
  const size_t charge = sizeof(Entry) + page.size() + (page.size() / 8);
  // It fails only by not keeping the page, which it then frees.
  cache_->Insert(key, new Entry{generation_, std::string(page)}, charge, &Free).PermitUncheckedError();
}

void TailCache::NoteFamilyChange() {
  families_changed_at_ = std::chrono::steady_clock::now();
  ++generation_;
}

void TailCache::NoteCompaction(std::chrono::microseconds duration) {
  // The duration leaves out installing the result.
  constexpr std::chrono::seconds kMargin(5);
  if (std::chrono::steady_clock::now() - duration - kMargin < families_changed_at_.load()) ++generation_;
}

}  // namespace cellar::embedded
