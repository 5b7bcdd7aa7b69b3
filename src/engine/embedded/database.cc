#include "engine/embedded/database.h"

#include <rocksdb/compaction_filter.h>
#include <rocksdb/listener.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/utilities/table_properties_collectors.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <thread>

#include "engine/embedded/figures.h"
#include "engine/embedded/no_wait_file_system.h"
#include "engine/embedded/page_source.h"
#include "engine/embedded/table_files.h"
#include "engine/embedded/token_records.h"

namespace cellar::embedded {
namespace {

constexpr int kMemtables = 3;

// RocksDB's own log file aborts the process when the disk is full.
class ErrorLog final : public rocksdb::Logger {
 public:
  ErrorLog() : Logger(rocksdb::ERROR_LEVEL) {}

  void LogHeader(const char* /*format*/, va_list /*arguments*/) override {}

  using Logger::Logv;
  void Logv(const char* format, va_list arguments) override {
    std::array<char, 1024> line{};
    std::ignore = std::vsnprintf(line.data(), line.size(), format, arguments);
    spdlog::error("RocksDB: {}", line.data());
  }
};

class Listener final : public rocksdb::EventListener {
 public:
  explicit Listener(Database::Observers observers) : observers_(std::move(observers)) {}

  void OnCompactionCompleted(rocksdb::DB* /*db*/, const rocksdb::CompactionJobInfo& job) override {
    const std::chrono::microseconds duration(job.stats.elapsed_micros);
    observers_.on_compacted(duration);
    activity.compactions.Add(duration);
    activity.compacted_bytes.Add(job.stats.total_output_bytes);
  }

  void OnFlushCompleted(rocksdb::DB* /*db*/, const rocksdb::FlushJobInfo& /*job*/) override { activity.flushes.Add(); }

  void OnBackgroundError(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status* status) override {
    observers_.on_failure(status->ToString());
  }

  // RocksDB would carry on from memory, which after a failed sync may differ from the disk.
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*status*/,
                            bool* recover) override {
    *recover = false;
  }

 private:
  Database::Observers observers_;
};

// Timed tokens arrive nearly in order, so the memtable looks for their place from that of the last.
class TimedTokenPrefix final : public rocksdb::SliceTransform {
 public:
  [[nodiscard]] const char* Name() const override { return "CellarTimedTokenPrefix"; }
  [[nodiscard]] bool InDomain(const rocksdb::Slice& key) const override {
    return TokenRecords::IsTimedKey(key.ToStringView());
  }
  [[nodiscard]] rocksdb::Slice Transform(const rocksdb::Slice& key) const override { return {key.data(), 1}; }
};

void SetWritePath(const Options& options, rocksdb::Options& settings) {
  // Syncer writes the log, once for many calls.
  settings.manual_wal_flush = true;
  settings.max_write_buffer_number = kMemtables;
  settings.write_buffer_size = options.memtable_bytes / kMemtables;
  settings.memtable_whole_key_filtering = true;
  settings.memtable_prefix_bloom_size_ratio = 0.02;
  settings.memtable_insert_with_hint_prefix_extractor = std::make_shared<TimedTokenPrefix>();
  settings.max_bgerror_resume_count = 0;
  // Deleting files and freeing memtables must not fall to a network thread.
  settings.avoid_unnecessary_blocking_io = true;
}

void SetCompaction(const Options& options, rocksdb::Options& settings) {
  settings.max_background_jobs = static_cast<int>(std::max(2U, std::thread::hardware_concurrency() / 2));
  settings.level_compaction_dynamic_level_bytes = true;
  settings.compression = rocksdb::kLZ4Compression;
  // Each input has a buffer of this size, and a compaction that has fallen behind has up to 36.
  settings.compaction_readahead_size = std::min(options.memtable_bytes / 96, 2 * kMiB);
  // Spreads write-back, so that the log's syncs do not queue behind a whole file.
  settings.bytes_per_sync = kMiB;
  // Expired cells go even from files that nothing else rewrites.
  settings.periodic_compaction_seconds = uint64_t{7} * 24 * 60 * 60;
  // A queue leaves runs of tombstones that every scan would have to cross.
  settings.table_properties_collector_factories.push_back(rocksdb::NewCompactOnDeletionCollectorFactory(16384, 8192));
}

}  // namespace

Database::Database(const Options& options, std::shared_ptr<rocksdb::CompactionFilterFactory> reclaimer,
                   Observers observers)
    : sync_record_(options.directory),
      env_(rocksdb::NewCompositeEnv(
          NoWaitFileSystem(options.file_system ? options.file_system : rocksdb::FileSystem::Default()))) {
  rocksdb::Options settings;
  settings.env = env_.get();
  settings.create_if_missing = true;
  settings.info_log_level = rocksdb::ERROR_LEVEL;
  settings.info_log = std::make_shared<ErrorLog>();
  settings.max_manifest_file_size = 64 * kMiB;
  settings.stats_dump_period_sec = 0;
  settings.listeners.push_back(std::make_shared<Listener>(std::move(observers)));
  settings.compaction_filter_factory = std::move(reclaimer);
  settings.table_factory = TableFiles(options.block_cache_bytes);
  SetWritePath(options, settings);
  SetCompaction(options, settings);

  const std::string path = options.directory / "store";
  rocksdb::DB* opened = nullptr;
  settings.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  rocksdb::Status status = rocksdb::DB::Open(settings, path, &opened);
  if (status.IsCorruption()) {
    // Recovering up to the damage destroys what follows it, so first see whether any of that had been synced.
    settings.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
    Check(rocksdb::DB::OpenForReadOnly(settings, path, &opened));
    const std::unique_ptr<rocksdb::DB> trial(opened);
    sync_record_.RequireReached(trial->GetLatestSequenceNumber());
    status = rocksdb::DB::Open(settings, path, &opened);
  }
  Check(status);
  db_.reset(opened);
  sync_record_.RequireReached(db_->GetLatestSequenceNumber());
}

}  // namespace cellar::embedded
