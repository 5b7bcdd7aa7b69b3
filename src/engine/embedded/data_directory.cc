#include "engine/embedded/data_directory.h"

#include <fstream>

#include "base/error.h"
#include "engine/embedded/directories.h"

namespace cellar::embedded {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFormatFile = "FORMAT";
// Each of these becomes the format file once the directory is ready.
constexpr const char* kUnfinishedFormatFile = "FORMAT.new";
constexpr const char* kRestoringFormatFile = "FORMAT.restoring";
constexpr const char* kFormatLabel = "cellar-format";

FileDescriptor Claim(const fs::path& path) {
  CreatePrivateDirectory(path);
  std::optional<FileDescriptor> locked = TryLockDirectory(path, Sharing::kExclusive);
  if (!locked) {
    throw Error(Code::kRefused, "data directory {} is in use by another Cellar server or command",
                Quoted(path.native()));
  }
  return std::move(*locked);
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

void Fill(rocksdb::FileSystem& disk, const fs::path& path, const char* unfinished_name,
          const std::function<void()>& fill) {
  WriteDurably(disk, path / unfinished_name, fmt::format("{} {}\n", kFormatLabel, DataDirectory::kFormat));
  fill();
  RenameDurably(disk, path / unfinished_name, path / kFormatFile);
}

}  // namespace

DataDirectory::DataDirectory(const Options& options) : locked_(Claim(options.directory)) {
  const fs::path& path = options.directory;
  if (fs::exists(path / kFormatFile)) {
    CheckFormat(path);
  } else if (fs::exists(path / kRestoringFormatFile)) {
    throw Error(Code::kRefused, "a restore into {} did not finish; run `cellar restore` again", Quoted(path.native()));
  } else if (HoldsOnly(path, {kUnfinishedFormatFile})) {
    Fill(*DiskOf(options), path, kUnfinishedFormatFile, [] {});
  } else {
    throw Error(Code::kRefused, "{} is not a Cellar data directory and is not empty; choose another with --data",
                Quoted(path.native()));
  }
}

void DataDirectory::RequireExisting(const fs::path& path) {
  if (!fs::exists(path / kFormatFile)) {
    throw Error(Code::kRefused, "{} is not a Cellar data directory", Quoted(path.native()));
  }
}

void DataDirectory::Restore(const fs::path& path, const std::function<void()>& fill) {
  const std::shared_ptr<rocksdb::FileSystem> disk = rocksdb::FileSystem::Default();
  const FileDescriptor locked = Claim(path);
  const bool was_interrupted =
      fs::exists(path / kRestoringFormatFile) && HoldsOnly(path, {kRestoringFormatFile, "store", "SYNCED"});
  if (!was_interrupted && !HoldsOnly(path, {})) {
    throw Error(Code::kRefused, "{} is not empty, and a restore overwrites nothing; move it away or choose another",
                Quoted(path.native()));
  }
  Fill(*disk, path, kRestoringFormatFile, [&] {
    for (const char* leftover : {"store", "SYNCED"}) fs::remove_all(path / leftover);
    fill();
    SyncDirectory(*disk, path);
  });
}

}  // namespace cellar::embedded
