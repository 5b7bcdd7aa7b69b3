#include "engine/embedded/sync_record.h"

#include <fcntl.h>

#include <fstream>

#include "base/error.h"

namespace cellar::embedded {

SyncRecord::SyncRecord(const std::filesystem::path& directory)
    : path_(directory / "SYNCED"), file_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644)) {
  if (!file_.is_open())
    throw Error(Code::kUnavailable, "cannot open {}: {}", Quoted(path_.native()), LastSystemError());
  // Leaves zero if the file is new or a power cut emptied it.
  std::ifstream(path_) >> at_open_;
}

void SyncRecord::RequireReached(rocksdb::SequenceNumber recovered) const {
  if (recovered >= at_open_) return;
  throw Error(
      Code::kCorruption,
      "the store's log is damaged: {} synced changes cannot be read. Restore the data directory, or to carry on "
      "without them, copy it first and then delete {}",
      at_open_ - recovered, Quoted(path_.native()));
}

void SyncRecord::Note(rocksdb::SequenceNumber synced) const {
  const std::string text = fmt::format("{:020}\n", synced);
  std::ignore = ::pwrite(file_.get(), text.data(), text.size(), 0);
}

}  // namespace cellar::embedded
