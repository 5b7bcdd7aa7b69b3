#include "engine/embedded/page_source.h"

#include <rocksdb/perf_context.h>

#include "base/error.h"
#include "engine/embedded/janitor.h"
#include "engine/embedded/keys.h"
#include "engine/embedded/page.h"

namespace cellar::embedded {
namespace {

// A longer run of deleted or overwritten entries is crossed on the pool.
constexpr uint64_t kQuickSkipsMax = 4096;

// Fewer tombstones in a row cost a move little, and compacting so few would gain nothing.
constexpr uint64_t kNotableRun = 16;

uint64_t TombstonesCrossed() { return rocksdb::get_perf_context()->internal_delete_skipped_count; }

void CheckRead(const rocksdb::Status& status, const Effort& effort) {
  // A refusal to wait looks like any I/O error. A real one will happen again on the pool.
  if ((!status.ok() || Effort::ReadFailed()) && !effort.may_block()) throw Pause();
  Check(status);
  if (Effort::ReadFailed()) throw Error(Code::kUnavailable, "the store failed to read a file");
}

}  // namespace

void Check(const rocksdb::Status& status) {
  if (status.ok()) return;
  throw Error(status.IsCorruption() ? Code::kCorruption : Code::kUnavailable, "the store failed: {}",
              Public(status.ToString()));
}

bool ReadPage(rocksdb::DB& db, std::string_view key, bool cache_blocks, Effort& effort, rocksdb::PinnableSlice& page) {
  rocksdb::ReadOptions options;
  options.fill_cache = cache_blocks;
  const rocksdb::Status status = db.Get(options, db.DefaultColumnFamily(), key, &page);
  effort.SpendOnEntry(page.size());
  CheckRead(status.IsNotFound() ? rocksdb::Status::OK() : status, effort);
  return status.ok();
}

PageSource::PageSource(rocksdb::DB& db, Options options, Effort& effort)
    : options_(std::move(options)), low_(options_.low), high_(options_.high), effort_(effort) {
  if (options_.janitor) {
    const auto sequence = options_.snapshot ? options_.snapshot->GetSequenceNumber() : db.GetLatestSequenceNumber();
    gaps_ = options_.janitor->gaps().Within(options_.low, options_.high, sequence);
  }
  rocksdb::ReadOptions read;
  read.snapshot = options_.snapshot;
  read.fill_cache = options_.cache_blocks;
  // Cellar deletes no ranges. Looking for them, RocksDB 7.8 loses an error in the first read of a file and skips the
  // rest of that level.
  read.ignore_range_deletions = true;
  read.iterate_lower_bound = &low_;
  read.iterate_upper_bound = &high_;
  read.max_skippable_internal_keys = effort.may_block() ? 0 : kQuickSkipsMax;
  iterator_.reset(db.NewIterator(read));
}

PageSource::~PageSource() {
  if (crossed_ != 0) options_.janitor->NoteTombstones(crossed_, crossed_low_, crossed_high_);
}

bool PageSource::Seek(std::string_view key) {
  const uint64_t tombstones = TombstonesCrossed();
  const bool is_next_key = iterator_->Valid() && key.ends_with('\0') && key.substr(0, key.size() - 1) == this->key();
  const std::string_view start = PastGaps(gaps_, key);
  if (is_next_key && start == key) {
    iterator_->Next();
  } else {
    iterator_->Seek(start);
  }
  return Landed(tombstones, key, true);
}

bool PageSource::SeekBefore(std::string_view row_prefix) {
  const uint64_t tombstones = TombstonesCrossed();
  const bool is_at_only_page = iterator_->Valid() && key().size() == row_prefix.size() + 1 &&
                               key().starts_with(row_prefix) && !HasEarlierPages(page());
  const std::string_view start = BeforeGaps(gaps_, row_prefix);
  if (is_at_only_page && start == row_prefix) {
    iterator_->Prev();
  } else {
    iterator_->SeekForPrev(start);
  }
  return Landed(tombstones, row_prefix, false);
}

bool PageSource::Landed(uint64_t tombstones, std::string_view from, bool forwards) {
  const bool found = iterator_->Valid();
  if (!found || Effort::ReadFailed()) CheckRead(iterator_->status(), effort_);
  if (const uint64_t crossed = TombstonesCrossed() - tombstones; crossed >= kNotableRun && options_.janitor) {
    const std::string_view end = forwards ? options_.high : options_.low;
    // The run leaves out the page that was found.
    const std::string bound = found ? std::string(key()).append(forwards ? 0 : 1, '\0') : std::string(end);
    const std::string_view to = bound;
    if (crossed_ == 0 || std::min(from, to) < crossed_low_) crossed_low_ = std::min(from, to);
    if (std::max(from, to) > crossed_high_) crossed_high_ = std::max(from, to);
    crossed_ += crossed;
  }
  if (found) effort_.SpendOnEntry(iterator_->value().size());
  return found;
}

}  // namespace cellar::embedded
