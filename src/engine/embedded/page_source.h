#pragma once

#include <rocksdb/db.h>

#include <memory>
#include <string>
#include <string_view>

#include "engine/embedded/effort.h"
#include "engine/embedded/gaps.h"

namespace cellar::embedded {

class Janitor;

// Throws the Error that a failed RocksDB call amounts to.
void Check(const rocksdb::Status& status);

// Reads one page as it is now. False if there is none.
bool ReadPage(rocksdb::DB& db, std::string_view key, bool cache_blocks, Effort& effort, rocksdb::PinnableSlice& page);

// Finds pages with keys in [low, high) during one turn. It holds memtables and files, so it must not outlive the turn.
// A move throws Pause when a quick turn would have to wait.
class PageSource {
 public:
  struct Options {
    std::string low;
    std::string high;
    const rocksdb::Snapshot* snapshot = nullptr;
    bool cache_blocks = true;
    // Is told of the tombstones that moves have to cross, and knows some to jump over. With it a source needs a
    // snapshot, or the lock of its one row.
    Janitor* janitor = nullptr;
  };

  PageSource(rocksdb::DB& db, Options options, Effort& effort);
  PageSource(const PageSource&) = delete;
  PageSource& operator=(const PageSource&) = delete;
  ~PageSource();

  // To the first page at or after `key`. False if there is none.
  bool Seek(std::string_view key);
  // To the last page before the row. False if there is none.
  bool SeekBefore(std::string_view row_prefix);

  // Valid until the next move.
  [[nodiscard]] std::string_view key() const { return iterator_->key().ToStringView(); }
  [[nodiscard]] std::string_view page() const { return iterator_->value().ToStringView(); }

  [[nodiscard]] Effort& effort() const { return effort_; }

 private:
  // `tombstones` is the thread's count before the move, which began at `from`.
  bool Landed(uint64_t tombstones, std::string_view from, bool forwards);

  Options options_;
  rocksdb::Slice low_;
  rocksdb::Slice high_;
  Effort& effort_;
  std::vector<Gaps::Gap> gaps_;
  std::unique_ptr<rocksdb::Iterator> iterator_;
  // All the runs of tombstones are reported as one, so that one compaction mends the whole read.
  uint64_t crossed_ = 0;
  std::string crossed_low_;
  std::string crossed_high_;
};

}  // namespace cellar::embedded
