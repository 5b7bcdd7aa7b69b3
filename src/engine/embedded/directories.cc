#include "engine/embedded/directories.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>

#include "base/error.h"

namespace cellar::embedded {
namespace {

namespace fs = std::filesystem;

void Require(bool succeeded, const fs::path& path) {
  if (!succeeded) throw Error(Code::kRefused, "cannot use {}: {}", Quoted(path.native()), LastSystemError());
}

FileDescriptor Open(const fs::path& path, int flags) {
  FileDescriptor file(::open(path.c_str(), flags | O_CLOEXEC, 0644));
  Require(file.is_open(), path);
  return file;
}

}  // namespace

void CreatePrivateDirectory(const fs::path& path) {
  std::error_code failure;
  if (fs::create_directories(path, failure)) fs::permissions(path, fs::perms::owner_all);
  if (failure) throw Error(Code::kRefused, "cannot create {}: {}", Quoted(path.native()), failure.message());
}

std::optional<FileDescriptor> TryLockDirectory(const fs::path& path, Sharing sharing) {
  FileDescriptor directory = Open(path, O_RDONLY | O_DIRECTORY);
  if (::flock(directory.get(), (sharing == Sharing::kShared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0) return directory;
  Require(errno == EWOULDBLOCK, path);
  return std::nullopt;
}

bool HoldsOnly(const fs::path& directory, std::initializer_list<std::string_view> names) {
  return std::ranges::all_of(fs::directory_iterator(directory), [names](const fs::directory_entry& entry) {
    const std::string name = entry.path().filename();
    // The root of a new file system has lost+found.
    return name == "lost+found" || std::ranges::find(names, name) != names.end();
  });
}

void WriteDurably(const fs::path& path, std::string_view text) {
  const FileDescriptor file = Open(path, O_WRONLY | O_CREAT | O_TRUNC);
  Require(::write(file.get(), text.data(), text.size()) == std::ssize(text) && ::fsync(file.get()) == 0, path);
  SyncDirectory(path.parent_path());
}

void SyncDirectory(const fs::path& path) {
  for (const fs::path& directory : {path, path / ".."}) {
    const FileDescriptor opened(::open(directory.c_str(), O_RDONLY | O_CLOEXEC));
    Require(!opened.is_open() || ::fsync(opened.get()) == 0, directory);
  }
}

}  // namespace cellar::embedded
