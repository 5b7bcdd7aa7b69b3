#include "engine/embedded/log_padding.h"

#include <algorithm>
#include <string>

#include "base/bytes.h"

namespace cellar::embedded {
namespace {

// Padding writes each byte twice, which pays only for a small sync.
constexpr uint64_t kSyncBytesMax = 64 * kKiB;
constexpr uint64_t kPaddingBytesMax = 256 * kKiB;
// RocksDB takes fewer zeros than this for a record's torn header, whether they follow a record or start a block.
constexpr uint64_t kHeaderBytes = 7;
constexpr uint64_t kPageBytes = 4 * kKiB;

}  // namespace

rocksdb::IOStatus LogPadding::Follow(uint64_t appended) {
  log_end_ += appended;
  const bool has_room = log_end_ + kHeaderBytes <= padding_end_;
  if (has_room || (appended > kSyncBytesMax && log_end_ >= padding_end_)) return rocksdb::IOStatus::OK();
  const uint64_t wanted_end = log_end_ + std::clamp(log_end_ / 2, kHeaderBytes, kPaddingBytesMax);
  padding_end_ = (wanted_end / kPageBytes + 1) * kPageBytes;
  return file_->Write(log_end_, std::string(padding_end_ - log_end_, '\0'), {}, nullptr);
}

}  // namespace cellar::embedded
