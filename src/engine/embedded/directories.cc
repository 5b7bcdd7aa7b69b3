#include "engine/embedded/directories.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/error.h"

namespace cellar::embedded {
namespace {

namespace fs = std::filesystem;

void Require(bool succeeded, const fs::path& path) {
  if (!succeeded) throw Error(Code::kRefused, "cannot use {}: {}", Quoted(path.native()), LastSystemError());
}

void Require(const rocksdb::IOStatus& status, const fs::path& path) {
  if (!status.ok()) throw Error(Code::kRefused, "cannot use {}: {}", Quoted(path.native()), status.ToString());
}

}  // namespace

void CreatePrivateDirectory(const fs::path& path) {
  std::error_code failure;
  if (fs::create_directories(path, failure)) fs::permissions(path, fs::perms::owner_all);
  if (failure) throw Error(Code::kRefused, "cannot create {}: {}", Quoted(path.native()), failure.message());
}

std::optional<FileDescriptor> TryLockDirectory(const fs::path& path, Sharing sharing) {
  FileDescriptor directory(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  Require(directory.is_open(), path);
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

void WriteDurably(rocksdb::FileSystem& disk, const fs::path& path, std::string_view text) {
  Require(rocksdb::WriteStringToFile(&disk, text, path, true), path);
  SyncDirectory(disk, path.parent_path());
}

void RenameDurably(rocksdb::FileSystem& disk, const fs::path& from, const fs::path& to) {
  Require(disk.RenameFile(from, to, {}, nullptr), to);
  SyncDirectory(disk, to.parent_path());
}

void SyncDirectory(rocksdb::FileSystem& disk, const fs::path& path) {
  struct stat here{};
  Require(::stat(path.c_str(), &here) == 0, path);
  for (fs::path directory = path;; directory /= "..") {
    // A parent may be closed to us.
    if (::access(directory.c_str(), R_OK) == 0) Require(SyncEntries(disk, directory), directory);
    const struct stat below = here;
    const bool has_parent = ::stat((directory / "..").c_str(), &here) == 0 && here.st_ino != below.st_ino;
    if (!has_parent || here.st_dev != below.st_dev) return;
  }
}

rocksdb::IOStatus SyncEntries(rocksdb::FileSystem& disk, const fs::path& directory) {
  std::unique_ptr<rocksdb::FSDirectory> opened;
  const rocksdb::IOStatus status = disk.NewDirectory(directory, {}, &opened, nullptr);
  return status.ok() ? opened->Fsync({}, nullptr) : status;
}

}  // namespace cellar::embedded
