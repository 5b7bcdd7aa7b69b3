#include "engine/embedded/sync_record.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "base/error.h"

namespace cellar::embedded {

SyncRecord::Synced SyncRecord::Read(const std::filesystem::path& directory) {
  Synced synced;
  std::ifstream file(PathIn(directory));
  file >> synced.sequence;
  for (uint64_t& log : synced.logs) file >> log;
  return synced;
}

SyncRecord::SyncRecord(const std::filesystem::path& directory) : synced_(Read(directory)) {
  const std::filesystem::path path = PathIn(directory);
  file_ = FileDescriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644));
  if (!file_.is_open()) throw Error(Code::kUnavailable, "cannot open {}: {}", Quoted(path.native()), LastSystemError());
}

void SyncRecord::NoteLog(uint64_t number) {
  const std::lock_guard lock(mutex_);
  std::shift_right(synced_.logs.begin(), synced_.logs.end(), 1);
  synced_.logs.front() = number;
}

void SyncRecord::Note(rocksdb::SequenceNumber sequence) {
  const std::lock_guard lock(mutex_);
  synced_.sequence = sequence;
  const std::string text = fmt::format("{:020} {:020}\n", sequence, fmt::join(synced_.logs, " "));
  std::ignore = ::pwrite(file_.get(), text.data(), text.size(), 0);
}

}  // namespace cellar::embedded
