#include "engine/embedded/log_replay.h"

#include <rocksdb/write_batch.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>

namespace cellar::embedded {

bool LogReplay::Reached(const SyncRecord::Synced& synced, rocksdb::SequenceNumber latest) const {
  // The manifest's sequence number counts writes that only a log holds, so it proves little.
  const auto is_intact = [&](uint64_t log) {
    return log == 0 || log < first_needed_log_ || (read_logs_.contains(log) && reached_ >= synced.sequence);
  };
  return std::max(latest, reached_) >= synced.sequence && std::ranges::all_of(synced.logs, is_intact);
}

std::string LogReplay::FirstSyncedPath(const SyncRecord::Synced& synced) const {
  return first_log_ <= std::ranges::max(synced.logs) ? first_path_ : "";
}

void LogReplay::ColumnFamilyLogNumberMap(const std::map<uint32_t, uint64_t>& first_logs,
                                         const std::map<std::string, uint32_t>& /*names*/) {
  first_needed_log_ = first_logs.at(0);
}

// NOLINTNEXTLINE(google-runtime-int)
LogReplay::WalProcessingOption LogReplay::LogRecordFound(unsigned long long log, const std::string& path,
                                                         const rocksdb::WriteBatch& batch,
                                                         rocksdb::WriteBatch* /*replacement*/, bool* /*is_replaced*/) {
  // A recovery leaves an empty batch, whose number may be behind the next write's.
  if (batch.Count() > 0) {
    // A batch starts with its first sequence number.
    const rocksdb::SequenceNumber first =
        boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(batch.Data().data()));
    const bool follows_gap = reached_ != 0 && first != reached_ + 1;
    if (follows_gap || (last_ && first > *last_)) return WalProcessingOption::kStopReplay;
    if (reached_ == 0) {
      first_log_ = log;
      first_path_ = path;
    }
    reached_ = first + batch.Count() - 1;
  }
  read_logs_.insert(log);
  return purpose_ == Purpose::kApply ? WalProcessingOption::kContinueProcessing
                                     : WalProcessingOption::kIgnoreCurrentRecord;
}

}  // namespace cellar::embedded
