#include "engine/embedded/figures.h"

#include "engine/embedded/store.h"
#include "engine/embedded/store_keeper.h"

namespace cellar::embedded {
namespace {

void AddStore(Store& store, monitor::Report& report) {
  using Properties = rocksdb::DB::Properties;
  const auto number = [&store](const std::string& property) {
    uint64_t value = 0;
    store.db().GetIntProperty(property, &value);
    return value;
  };
  const rocksdb::Options settings = store.db().GetOptions();
  report.Memory("row_cache", store.tails().used_bytes(), store.tails().bytes_max());
  report.Memory("block_cache", number(Properties::kBlockCacheUsage), number(Properties::kBlockCacheCapacity));
  report.Memory("memtables", number(Properties::kSizeAllMemTables),
                settings.write_buffer_size * settings.max_write_buffer_number);
  report.Gauge("cellar_store_bytes", "The size of the store's table files.", number(Properties::kTotalSstFilesSize),
               {});
  report.Gauge("cellar_compactions_running", "Compactions in progress.", number(Properties::kNumRunningCompactions),
               {});
  report.Gauge("cellar_compaction_pending_bytes", "An estimate of what compaction has yet to rewrite.",
               number(Properties::kEstimatePendingCompactionBytes), {});
  report.Gauge("cellar_writes_stalled", "1 while writes are held back until flushes or compaction catch up.",
               IsStalled(store.db()) ? 1 : 0, {});
}

}  // namespace

void AddFigures(StoreKeeper& keeper, monitor::Report& report) {
  report.Times("cellar_sync_duration_seconds", "Syncs of the store's log.", activity.syncs.Sum(), {});
  report.Total("cellar_flushes_total", "Memtables written to disk.", activity.flushes.Sum(), {});
  const monitor::Histogram::Totals compactions = activity.compactions.Sum();
  report.Total("cellar_compactions_total", "Compactions finished.", compactions.count, {});
  report.Total("cellar_compaction_seconds_total", "The time that they took.", compactions.sum.count(), {});
  report.Total("cellar_compaction_written_bytes_total", "What they wrote.", activity.compacted_bytes.Sum(), {});
  const std::shared_ptr<Store> store = keeper.BorrowIfOpen();
  report.Gauge("cellar_store_open", "0 while the store reopens after a failure.", store ? 1 : 0, {});
  report.Gauge("cellar_store_writable", "0 while a full or failing disk keeps the store from taking writes.",
               store && !store->is_read_only() ? 1 : 0, {});
  if (store) AddStore(*store, report);
}

}  // namespace cellar::embedded
