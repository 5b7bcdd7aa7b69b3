#include "engine/embedded/data_directory.h"

#include <fcntl.h>
#include <sys/file.h>

#include <fstream>

#include "base/error.h"

namespace cellar::embedded {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFormatFile = "FORMAT";
constexpr const char* kUnfinishedFormatFile = "FORMAT.new";
constexpr const char* kFormatLabel = "cellar-format";

void Require(bool succeeded, const fs::path& path) {
  if (!succeeded) throw Error(Code::kRefused, "cannot use {}: {}", Quoted(path.native()), LastSystemError());
}

FileDescriptor Open(const fs::path& path, int flags) {
  FileDescriptor file(::open(path.c_str(), flags | O_CLOEXEC, 0644));
  Require(file.is_open(), path);
  return file;
}

void CheckFormat(const fs::path& path) {
  std::ifstream file(path / kFormatFile);
  std::string label;
  int64_t format = 0;
  if (!(file >> label >> format) || label != kFormatLabel || format < 1) {
    throw Error(Code::kRefused, "{} is not a Cellar data directory: its {} file is unreadable", Quoted(path.native()),
                kFormatFile);
  }
  if (format > DataDirectory::kFormat) {
    throw Error(Code::kRefused, "{} is in format {}, newer than this version's {}; use a newer Cellar",
                Quoted(path.native()), format, DataDirectory::kFormat);
  }
}

void Initialize(const fs::path& path) {
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    // The root of a new file system has lost+found.
    if (const fs::path name = entry.path().filename(); name != "lost+found" && name != kUnfinishedFormatFile) {
      throw Error(Code::kRefused, "{} is not a Cellar data directory and is not empty; choose another with --data",
                  Quoted(path.native()));
    }
  }
  const std::string text = fmt::format("{} {}\n", kFormatLabel, DataDirectory::kFormat);
  const fs::path unfinished = path / kUnfinishedFormatFile;
  const FileDescriptor file = Open(unfinished, O_WRONLY | O_CREAT | O_TRUNC);
  Require(::write(file.get(), text.data(), text.size()) == std::ssize(text) && ::fsync(file.get()) == 0, unfinished);
  fs::rename(unfinished, path / kFormatFile);
  // RocksDB syncs what is inside its directory, but not the way there.
  fs::create_directory(path / "store");
  for (const fs::path& directory : {path, path / ".."}) {
    const FileDescriptor opened(::open(directory.c_str(), O_RDONLY | O_CLOEXEC));
    Require(!opened.is_open() || ::fsync(opened.get()) == 0, directory);
  }
}

}  // namespace

DataDirectory::DataDirectory(const fs::path& path) {
  std::error_code failure;
  if (fs::create_directories(path, failure)) fs::permissions(path, fs::perms::owner_all);
  if (failure) throw Error(Code::kRefused, "cannot create {}: {}", Quoted(path.native()), failure.message());
  locked_ = Open(path, O_RDONLY | O_DIRECTORY);
  if (::flock(locked_.get(), LOCK_EX | LOCK_NB) != 0) {
    Require(errno == EWOULDBLOCK, path);
    throw Error(Code::kRefused, "data directory {} is in use by another Cellar server", Quoted(path.native()));
  }
  if (fs::exists(path / kFormatFile)) {
    CheckFormat(path);
  } else {
    Initialize(path);
  }
}

}  // namespace cellar::embedded
