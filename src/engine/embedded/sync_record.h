#pragma once

#include <rocksdb/types.h>

#include <array>
#include <filesystem>
#include <mutex>

#include "base/file_descriptor.h"

namespace cellar::embedded {

// The file SYNCED: what is known to have reached the disk, as one line of numbers with 20 digits each. A log that
// ends early or is missing looks the same whether a power cut took unsynced writes or damage took acknowledged ones;
// this tells which. It is never synced itself, as an older line is still true. Callable from any thread.
class SyncRecord {
 public:
  struct Synced {
    rocksdb::SequenceNumber sequence = 0;
    // The numbers of the last logs that got writes, newest first, or zeros.
    std::array<uint64_t, 4> logs{};
  };

  static std::filesystem::path PathIn(const std::filesystem::path& directory) { return directory / "SYNCED"; }
  // All zeros if the file is missing or a power cut emptied it.
  static Synced Read(const std::filesystem::path& directory);

  explicit SyncRecord(const std::filesystem::path& directory);

  // It is written with the next sequence number.
  void NoteLog(uint64_t number);
  void Note(rocksdb::SequenceNumber sequence);

 private:
  FileDescriptor file_;
  std::mutex mutex_;
  Synced synced_;
};

}  // namespace cellar::embedded
