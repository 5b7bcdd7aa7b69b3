#include "engine/embedded/janitor.h"

#include <rocksdb/convenience.h>
#include <rocksdb/snapshot.h>
#include <spdlog/spdlog.h>

#include "base/error.h"
#include "engine/embedded/page_source.h"
#include "engine/embedded/store.h"

namespace cellar::embedded {
namespace {

// Rows that do not fit are offered again by a later compaction.
constexpr size_t kWaitingRowsMax = 16384;
constexpr size_t kRowsPerListing = 256;
// Crossing this many takes some tenths of a second.
constexpr uint64_t kTombstonesMax = 200'000;
// A busy queue, or a snapshot that keeps its tombstones, must not keep RocksDB compacting.
constexpr int kRestPerCompaction = 4;

std::vector<std::string> ListRows(rocksdb::DB& db, SpaceId space, const std::string& after_row) {
  Effort effort(Effort::Kind::kBlocking);
  PageSource source(db, {SpacePrefix(space), SpacePrefix(space + 1), nullptr, false}, effort);
  std::vector<std::string> rows;
  std::string key = KeyAfterRow(RowPrefix(space, after_row));
  while (rows.size() < kRowsPerListing && source.Seek(key)) {
    const PageKeyView found(source.key());
    rows.push_back(found.row());
    key = KeyAfterRow(found.row_prefix());
  }
  return rows;
}

}  // namespace

void Janitor::PurgeDroppedSpaces() {
  chores_.Add("purge", [this] { Purge(); });
}

void Janitor::CompactTable(const TableName& name) {
  chores_.Add("compact " + name.text(), [this, name] {
    const std::shared_ptr<const Table> table = store_.catalog()->TableNamed(name);
    ReclaimRows(name, table->cell_space);
    CompactSpace(table->cell_space);
    CompactSpace(table->marker_space);
  });
}

void Janitor::RemoveRowIfDead(SpaceId space, std::string row) {
  if (chores_.waiting() >= kWaitingRowsMax) return;
  const std::string name = RowPrefix(space, row);
  chores_.Add(name, [this, space, row = std::move(row)] { store_.Reclaim(space, row, false); });
}

void Janitor::NoteTombstones(uint64_t count, const std::string& low, const std::string& high) {
  if (tombstones_crossed_.fetch_add(count) + count < kTombstonesMax) return;
  tombstones_crossed_ = 0;
  chores_.Add("tombstones", [this, low, high] {
    gaps_.Learn(low, high, [&] { return GapFrom(low, high); });
    const auto start = std::chrono::steady_clock::now();
    if (start < rests_until_) return;
    CompactKeys(low, high);
    const auto end = std::chrono::steady_clock::now();
    rests_until_ = end + (end - start) * kRestPerCompaction;
  });
}

Gaps::Gap Janitor::GapFrom(const std::string& low, const std::string& high) {
  store_.locks().AwaitWritesInProgress();
  rocksdb::ManagedSnapshot now(&store_.db());
  const rocksdb::SequenceNumber sequence = now.snapshot()->GetSequenceNumber();
  const std::vector<Gaps::Gap> known = gaps_.Within(low, high, sequence);
  Effort effort(Effort::Kind::kBlocking);
  PageSource source(store_.db(), {low, high, now.snapshot(), false}, effort);
  return {low, source.Seek(PastGaps(known, low)) ? std::string(source.key()) : high, sequence};
}

void Janitor::SweepTokens() {
  chores_.Add("tokens", [this] {
    for (const auto& [low, high] : store_.tokens().ReleaseExpired()) CompactKeys(low, high);
  });
}

void Janitor::KeepSweepingTokens() {
  SweepTokens();
  sweep_timer_ = std::jthread([this, period = store_.token_window() / 4](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stopped.wait_for(lock, stop, period, [&] { return stop.stop_requested(); })) SweepTokens();
  });
}

void Janitor::Stop() {
  stopping_ = true;
  chores_.Stop();
}

void Janitor::Purge() {
  const std::set<SpaceId> spaces = store_.catalog()->dropped_spaces;
  for (const SpaceId space : spaces) {
    const std::string low = SpacePrefix(space);
    const std::string high = SpacePrefix(space + 1);
    const rocksdb::Slice from(low);
    const rocksdb::Slice to(high);
    Check(rocksdb::DeleteFilesInRange(&store_.db(), store_.db().DefaultColumnFamily(), &from, &to, false));
    CompactSpace(space);
    if (stopping_) return;
    store_.EditCatalog([space](Catalog& catalog) { catalog.dropped_spaces.erase(space); });
  }
}

void Janitor::ReclaimRows(const TableName& name, SpaceId space) {
  for (auto rows = ListRows(store_.db(), space, {}); !rows.empty() && !stopping_;
       rows = ListRows(store_.db(), space, rows.back())) {
    for (const std::string& row : rows) {
      try {
        if (!store_.Reclaim(space, row, true)) return;
      } catch (const Error& error) {
        if (error.code() != Code::kTooLarge) throw;
        spdlog::warn("a row of table {} is too large to tidy: {}", Quoted(name.text()), error.what());
      }
    }
  }
}

void Janitor::CompactKeys(const std::string& low, const std::string& high) {
  const rocksdb::Slice from(low);
  const rocksdb::Slice to(high);
  rocksdb::CompactRangeOptions options;
  options.exclusive_manual_compaction = false;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  options.canceled = &stopping_;
  const rocksdb::Status status = store_.db().CompactRange(options, &from, &to);
  if (!stopping_) Check(status);
}

}  // namespace cellar::embedded
