#pragma once

#include <rocksdb/file_system.h>

#include <cstdint>
#include <memory>

namespace cellar::embedded {

// Keeps zeros ahead of a log's end. A sync that only overwrites them has no size or new blocks to record, and takes
// about half as long. RocksDB reads them as padding, and LogReplay stops where a power cut has left some among writes.
class LogPadding {
 public:
  // Of an empty log.
  explicit LogPadding(std::unique_ptr<rocksdb::FSRandomRWFile> file) : file_(std::move(file)) {}

  // Between writing that many more bytes to the log and syncing it. After a failure the log's end may look torn.
  rocksdb::IOStatus Follow(uint64_t appended);

 private:
  std::unique_ptr<rocksdb::FSRandomRWFile> file_;
  uint64_t log_end_ = 0;
  uint64_t padding_end_ = 0;
};

}  // namespace cellar::embedded
