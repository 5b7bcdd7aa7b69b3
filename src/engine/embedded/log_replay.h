#pragma once

#include <rocksdb/wal_filter.h>

#include <optional>
#include <set>

#include "engine/embedded/sync_record.h"

namespace cellar::embedded {

// Follows one replay of the write-ahead logs, and ends it at a gap. RocksDB alone would pass over a log that is missing
// or short, or a block of zeros, and apply the writes that were built on them.
class LogReplay final : public rocksdb::WalFilter {
 public:
  enum class Purpose : uint8_t { kCheck, kApply };

  // It also ends before the first write after `last`.
  explicit LogReplay(Purpose purpose, std::optional<rocksdb::SequenceNumber> last = {})
      : purpose_(purpose), last_(last) {}

  // Afterwards: whether the store, whose manifest or logs go up to `latest`, has all that was synced.
  [[nodiscard]] bool Reached(const SyncRecord::Synced& synced, rocksdb::SequenceNumber latest) const;

  // The log that had the first write, or empty if none had or it was never synced. A gap before that write is not seen.
  [[nodiscard]] std::string FirstSyncedPath(const SyncRecord::Synced& synced) const;

  [[nodiscard]] const char* Name() const override { return "CellarLogReplay"; }
  void ColumnFamilyLogNumberMap(const std::map<uint32_t, uint64_t>& first_logs,
                                const std::map<std::string, uint32_t>& names) override;
  // NOLINTNEXTLINE(google-runtime-int): RocksDB's type.
  WalProcessingOption LogRecordFound(unsigned long long log, const std::string& path, const rocksdb::WriteBatch& batch,
                                     rocksdb::WriteBatch* replacement, bool* is_replaced) override;

 private:
  Purpose purpose_;
  std::optional<rocksdb::SequenceNumber> last_;
  // The manifest says that the logs before this are in table files.
  uint64_t first_needed_log_ = 0;
  std::set<uint64_t> read_logs_;
  uint64_t first_log_ = 0;
  std::string first_path_;
  rocksdb::SequenceNumber reached_ = 0;
};

}  // namespace cellar::embedded
