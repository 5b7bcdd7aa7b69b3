#pragma once

#include <rocksdb/types.h>

#include <filesystem>

#include "base/file_descriptor.h"

namespace cellar::embedded {

// The file SYNCED: a sequence number that is known to have reached the disk, as 20 digits and a newline. A log that
// ends early looks the same whether a power cut tore its unsynced end or damage took acknowledged writes; this tells
// which. It is never synced itself, as an older number is still true.
class SyncRecord {
 public:
  explicit SyncRecord(const std::filesystem::path& directory);

  // Throws kCorruption if a store that has recovered this far has lost acknowledged writes.
  void RequireReached(rocksdb::SequenceNumber recovered) const;
  void Note(rocksdb::SequenceNumber synced) const;

 private:
  std::filesystem::path path_;
  FileDescriptor file_;
  rocksdb::SequenceNumber at_open_ = 0;
};

}  // namespace cellar::embedded
