#include "engine/embedded/database.h"

#include <rocksdb/cache.h>
#include <rocksdb/compaction_filter.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/listener.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/table_properties_collectors.h>

#include <thread>

#include "engine/embedded/no_wait_file_system.h"
#include "engine/embedded/page_source.h"

namespace cellar::embedded {
namespace {

constexpr int kMemtables = 3;

class FailureListener final : public rocksdb::EventListener {
 public:
  explicit FailureListener(std::function<void(const std::string&)> on_failure) : on_failure_(std::move(on_failure)) {}

  void OnBackgroundError(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status* status) override {
    on_failure_(status->ToString());
  }

  // RocksDB would carry on from memory, which after a failed sync may differ from the disk.
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*status*/,
                            bool* recover) override {
    *recover = false;
  }

 private:
  std::function<void(const std::string&)> on_failure_;
};

rocksdb::BlockBasedTableOptions TableFileSettings(const Options& options) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = rocksdb::NewLRUCache(options.block_cache_bytes, 4);
  // Every write first reads its row, and the filter makes that cheap for a new one.
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.optimize_filters_for_memory = true;
  // Indexes and filters live in the cache in small pieces, so memory does not grow with the data.
  table.cache_index_and_filter_blocks = true;
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.partition_filters = true;
  table.checksum = rocksdb::kXXH3;
  return table;
}

void SetWritePath(const Options& options, rocksdb::Options& settings) {
  // Syncer writes the log, once for many calls.
  settings.manual_wal_flush = true;
  settings.max_write_buffer_number = kMemtables;
  settings.write_buffer_size = options.memtable_bytes / kMemtables;
  settings.memtable_whole_key_filtering = true;
  settings.memtable_prefix_bloom_size_ratio = 0.02;
  settings.max_bgerror_resume_count = 0;
  // Deleting files and freeing memtables must not fall to a network thread.
  settings.avoid_unnecessary_blocking_io = true;
}

void SetCompaction(rocksdb::Options& settings) {
  settings.max_background_jobs = static_cast<int>(std::max(2U, std::thread::hardware_concurrency() / 2));
  settings.level_compaction_dynamic_level_bytes = true;
  settings.compression = rocksdb::kLZ4Compression;
  settings.compaction_readahead_size = 2 * kMiB;
  // Spreads write-back, so that the log's syncs do not queue behind a whole file.
  settings.bytes_per_sync = kMiB;
  // Expired cells go even from files that nothing else rewrites.
  settings.periodic_compaction_seconds = uint64_t{7} * 24 * 60 * 60;
  // A queue leaves runs of tombstones that every scan would have to cross.
  settings.table_properties_collector_factories.push_back(rocksdb::NewCompactOnDeletionCollectorFactory(16384, 8192));
}

}  // namespace

Database::Database(const Options& options, std::shared_ptr<rocksdb::CompactionFilterFactory> reclaimer,
                   std::function<void(const std::string&)> on_failure)
    : env_(rocksdb::NewCompositeEnv(
          NoWaitFileSystem(options.file_system ? options.file_system : rocksdb::FileSystem::Default()))) {
  rocksdb::Options settings;
  settings.env = env_.get();
  settings.create_if_missing = true;
  // Debian's build would log every sync.
  settings.info_log_level = rocksdb::INFO_LEVEL;
  settings.keep_log_file_num = 3;
  settings.max_log_file_size = 16 * kMiB;
  settings.max_manifest_file_size = 64 * kMiB;
  settings.stats_dump_period_sec = 0;
  settings.listeners.push_back(std::make_shared<FailureListener>(std::move(on_failure)));
  settings.compaction_filter_factory = std::move(reclaimer);
  settings.table_factory.reset(rocksdb::NewBlockBasedTableFactory(TableFileSettings(options)));
  SetWritePath(options, settings);
  SetCompaction(settings);
  rocksdb::DB* opened = nullptr;
  Check(rocksdb::DB::Open(settings, options.directory / "store", &opened));
  db_.reset(opened);
}

}  // namespace cellar::embedded
