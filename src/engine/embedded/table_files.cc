#include "engine/embedded/table_files.h"

#include <rocksdb/cache.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/flush_block_policy.h>

#include <utility>

#include "base/bytes.h"
#include "model/limits.h"

namespace cellar::embedded {
namespace {

// RocksDB adds a value of any size to a block that has room left, and reads a block only as a whole.
class LargeValuesApart final : public rocksdb::FlushBlockPolicy {
 public:
  LargeValuesApart(const rocksdb::BlockBasedTableOptions& table, const rocksdb::BlockBuilder& block)
      : by_size_(rocksdb::FlushBlockBySizePolicyFactory().NewFlushBlockPolicy(table, block)),
        block_bytes_(table.block_size) {}

  // Whether the entry starts a new block. The one after a large value does so by size.
  bool Update(const rocksdb::Slice& key, const rocksdb::Slice& value) override {
    if (std::exchange(is_first_, false)) return false;
    return value.size() >= block_bytes_ || by_size_->Update(key, value);
  }

 private:
  std::unique_ptr<rocksdb::FlushBlockPolicy> by_size_;
  size_t block_bytes_;
  bool is_first_ = true;
};

class LargeValuesApartFactory final : public rocksdb::FlushBlockPolicyFactory {
 public:
  [[nodiscard]] const char* Name() const override { return "CellarLargeValuesApart"; }
  [[nodiscard]] rocksdb::FlushBlockPolicy* NewFlushBlockPolicy(const rocksdb::BlockBasedTableOptions& table,
                                                               const rocksdb::BlockBuilder& block) const override {
    return new LargeValuesApart(table, block);
  }
};

// A seek reads the next block of each level, wanted or not, so a large value's block is met again and again. In a
// shard that is too small for it, it would push out all the others and then not be kept.
int ShardBitsFor(size_t cache_bytes) {
  constexpr size_t kShardBytesMin = 5 * kValueBytesMax / 2;
  int bits = 4;
  while (bits > 0 && (cache_bytes >> bits) < kShardBytesMin) --bits;
  return bits;
}

}  // namespace

std::shared_ptr<rocksdb::TableFactory> TableFiles(size_t cache_bytes) {
  rocksdb::BlockBasedTableOptions table;
  // Scans and compaction gain from larger blocks, and reads that miss the row cache lose.
  table.block_size = 8 * kKiB;
  table.flush_block_policy_factory = std::make_shared<LargeValuesApartFactory>();
  table.block_cache = rocksdb::NewLRUCache(cache_bytes, ShardBitsFor(cache_bytes));
  // Every write first reads its row, and the filter makes that cheap for a new one.
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.optimize_filters_for_memory = true;
  // Indexes and filters live in the cache in small pieces, so memory does not grow with the data.
  table.cache_index_and_filter_blocks = true;
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.partition_filters = true;
  // A file's index is in memory while the file is written. This stores what neighbouring keys share only once in 16.
  table.index_block_restart_interval = 16;
  table.checksum = rocksdb::kXXH3;
  return std::shared_ptr<rocksdb::TableFactory>(rocksdb::NewBlockBasedTableFactory(table));
}

}  // namespace cellar::embedded
