#include "engine/embedded/database.h"

#include <rocksdb/compaction_filter.h>
#include <rocksdb/listener.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/utilities/table_properties_collectors.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <mutex>

#include "base/scheduling.h"
#include "engine/embedded/directories.h"
#include "engine/embedded/figures.h"
#include "engine/embedded/no_wait_file_system.h"
#include "engine/embedded/ordered_file_system.h"
#include "engine/embedded/page_source.h"
#include "engine/embedded/recovery.h"
#include "engine/embedded/table_files.h"
#include "engine/embedded/token_records.h"
#include "engine/embedded/torn_manifest.h"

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

// The flush of a backup or of the janitor waits for compaction a little earlier than writes do.
bool IsNearlyStalled(rocksdb::DB& db) {
  constexpr int kMarginFiles = kMemtables + 1;
  rocksdb::ColumnFamilyMetaData files;
  db.GetColumnFamilyMetaData(&files);
  return IsStalled(db) ||
         std::ssize(files.levels.front().files) + kMarginFiles >= db.GetOptions().level0_slowdown_writes_trigger;
}

class Listener final : public rocksdb::EventListener {
 public:
  explicit Listener(Database::Observers observers) : observers_(std::move(observers)) {}

  void OnCompactionCompleted(rocksdb::DB* db, const rocksdb::CompactionJobInfo& job) override {
    if (!job.status.ok()) {
      holds_writes_up_ = IsNearlyStalled(*db);
      return;
    }
    const std::chrono::microseconds duration(job.stats.elapsed_micros);
    observers_.on_compacted(duration);
    activity.compactions.Add(duration);
    activity.compacted_bytes.Add(job.stats.total_output_bytes);
  }

  // So a table file holds only what a log has on disk, and may be read even if the manifest then fails to sync. If this
  // fails, OrderedFileSystem refuses the file.
  void OnFlushBegin(rocksdb::DB* db, const rocksdb::FlushJobInfo& /*job*/) override {
    db->FlushWAL(true).PermitUncheckedError();
  }

  void OnFlushCompleted(rocksdb::DB* /*db*/, const rocksdb::FlushJobInfo& /*job*/) override { activity.flushes.Add(); }

  // A compaction that failed has changed nothing, and RocksDB logs that and tries again each second. So writes go on,
  // such as those that would free space, until they would have to wait for it.
  void OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* status) override {
    if (reason == rocksdb::BackgroundErrorReason::kCompaction && !holds_writes_up_) {
      *status = rocksdb::Status::OK();
    } else {
      observers_.on_failure(status->ToString());
    }
  }

  // RocksDB would carry on from memory, which after a failed sync may differ from the disk.
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*status*/,
                            bool* recover) override {
    *recover = false;
  }

 private:
  Database::Observers observers_;
  std::atomic<bool> holds_writes_up_ = false;
};

// After a flush or compaction has failed, RocksDB sleeps for a second, and does not close before then. Readers would
// wait for that.
class WakingEnv final : public rocksdb::EnvWrapper {
 public:
  WakingEnv(std::shared_ptr<rocksdb::FileSystem> files, std::stop_token closing)
      : EnvWrapper(rocksdb::NewCompositeEnv(files)), closing_(std::move(closing)) {
    file_system_ = std::move(files);
  }

  [[nodiscard]] const char* Name() const override { return "CellarWakingEnv"; }

  void SleepForMicroseconds(int duration) override {
    std::unique_lock lock(mutex_);
    woken_.wait_for(lock, closing_, std::chrono::microseconds(duration), [] { return false; });
  }

 private:
  std::stop_token closing_;
  std::mutex mutex_;
  std::condition_variable_any woken_;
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
  settings.max_background_jobs = static_cast<int>(std::max<size_t>(2, UsableCores() / 2));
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

Database::Database(const Options& options, const Reopening& reopening,
                   std::shared_ptr<rocksdb::CompactionFilterFactory> reclaimer, Observers observers)
    : replay_(LogReplay::Purpose::kApply, reopening.synced) {
  std::shared_ptr<rocksdb::FileSystem> files = NoWaitFileSystem(DiskOf(options));
  const std::unique_ptr<rocksdb::Env> as_found = rocksdb::NewCompositeEnv(files);
  rocksdb::Options settings;
  settings.env = as_found.get();
  settings.info_log_level = rocksdb::ERROR_LEVEL;
  settings.info_log = std::make_shared<ErrorLog>();
  settings.max_manifest_file_size = 64 * kMiB;
  settings.stats_dump_period_sec = 0;
  settings.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
  settings.table_factory = TableFiles(options.block_cache_bytes);
  SetWritePath(options, settings);
  SetCompaction(options, settings);

  const Finding finding = Examine(options, settings);
  if (finding == Finding::kTornManifest) files = WithoutTornManifestEnds(files);
  if (!reopening.is_read_only) {
    sync_record_ = std::make_unique<SyncRecord>(options.directory);
    files = OrderedFileSystem(files, *sync_record_);
  }
  env_ = std::make_unique<WakingEnv>(files, closing_.get_token());
  settings.env = env_.get();
  settings.wal_filter = &replay_;
  if (reopening.is_read_only) {
    Check(OpenReadOnly(options, settings, db_));
    return;
  }

  if (finding == Finding::kNoStore) {
    settings.create_if_missing = true;
    // RocksDB syncs what is inside its directory, but not the way there.
    Check(files->CreateDirIfMissing(StoreIn(options.directory), {}, nullptr));
    SyncDirectory(*files, options.directory);
  }
  settings.listeners.push_back(std::make_shared<Listener>(std::move(observers)));
  settings.compaction_filter_factory = std::move(reclaimer);
  rocksdb::DB* opened = nullptr;
  Check(rocksdb::DB::Open(settings, StoreIn(options.directory), &opened));
  db_.reset(opened);
}

bool IsStalled(rocksdb::DB& db) {
  using Properties = rocksdb::DB::Properties;
  uint64_t is_stopped = 0;
  uint64_t delayed_rate = 0;
  db.GetIntProperty(Properties::kIsWriteStopped, &is_stopped);
  db.GetIntProperty(Properties::kActualDelayedWriteRate, &delayed_rate);
  return is_stopped != 0 || delayed_rate != 0;
}

}  // namespace cellar::embedded
