#include "engine/embedded/recovery.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "engine/embedded/directories.h"
#include "engine/embedded/log_replay.h"
#include "engine/embedded/page_source.h"
#include "engine/embedded/torn_manifest.h"

namespace cellar::embedded {
namespace {

namespace fs = std::filesystem;

// Absent if there is no such file.
std::optional<uint64_t> BytesInFiles(const Options& options, std::string_view extension) {
  std::vector<rocksdb::FileAttributes> files;
  const rocksdb::IOStatus listed =
      DiskOf(options)->GetChildrenFileAttributes(StoreIn(options.directory), {}, &files, nullptr);
  if (!listed.IsNotFound()) Check(listed);
  std::optional<uint64_t> bytes;
  for (const rocksdb::FileAttributes& file : files) {
    if (file.name.ends_with(extension)) bytes = bytes.value_or(0) + file.size_bytes;
  }
  return bytes;
}

// RocksDB takes a record's header of zeros for padding, and skips the rest of its block.
bool StartsWithZeros(const Options& options, const std::string& log) {
  std::array<char, 7> header{};
  std::unique_ptr<rocksdb::FSSequentialFile> file;
  rocksdb::Slice read;
  Check(DiskOf(options)->NewSequentialFile(log, {}, &file, nullptr));
  Check(file->Read(header.size(), {}, &read, header.data(), nullptr));
  return read.ToStringView().find_first_not_of('\0') == std::string_view::npos;
}

rocksdb::Status CheckFiles(const Options& options, rocksdb::Options settings, const SyncRecord::Synced& synced) {
  LogReplay replay(LogReplay::Purpose::kCheck);
  settings.wal_filter = &replay;
  std::unique_ptr<rocksdb::DB> db;
  rocksdb::Status status = OpenReadOnly(options, settings, db);
  if (!status.ok()) return status;
  const std::string first_log = replay.FirstSyncedPath(synced);
  const bool lacks_start = !first_log.empty() && StartsWithZeros(options, first_log);
  if (!lacks_start && replay.Reached(synced, db->GetLatestSequenceNumber())) return status;
  throw Error(Code::kCorruption,
              "the store's log is damaged, or its manifest: writes that were synced cannot be read. Restore the data "
              "directory, or to carry on without them, copy it first and then delete {}",
              Quoted(SyncRecord::PathIn(options.directory).native()));
}

}  // namespace

fs::path StoreIn(const fs::path& directory) { return directory / "store"; }

Finding Examine(const Options& options, rocksdb::Options settings) {
  const SyncRecord::Synced synced = SyncRecord::Read(options.directory);
  const fs::path current = StoreIn(options.directory) / "CURRENT";
  const rocksdb::IOStatus found = DiskOf(options)->FileExists(current, {}, nullptr);
  if (found.IsNotFound()) {
    if (synced.sequence == 0 && !BytesInFiles(options, ".log") && !BytesInFiles(options, ".sst")) {
      return Finding::kNoStore;
    }
    throw Error(Code::kCorruption, "the store is damaged: {} is missing. Restore the data directory",
                Quoted(current.native()));
  }
  // No table file has to be read.
  settings.max_open_files = 20;
  settings.skip_stats_update_on_db_open = true;
  const rocksdb::Status status = CheckFiles(options, settings, synced);
  if (status.IsCorruption()) {
    const std::unique_ptr<rocksdb::Env> trimming =
        rocksdb::NewCompositeEnv(WithoutTornManifestEnds(settings.env->GetFileSystem()));
    settings.env = trimming.get();
    if (CheckFiles(options, settings, synced).ok()) return Finding::kTornManifest;
  }
  Check(status);
  return Finding::kSound;
}

rocksdb::Status OpenReadOnly(const Options& options, const rocksdb::Options& settings,
                             std::unique_ptr<rocksdb::DB>& db) {
  // The shorter call first tries a kind of database that has no logs, and so reads the manifest twice.
  std::vector<rocksdb::ColumnFamilyHandle*> handles;
  rocksdb::DB* opened = nullptr;
  const rocksdb::Status status = rocksdb::DB::OpenForReadOnly(
      settings, StoreIn(options.directory), {{rocksdb::kDefaultColumnFamilyName, settings}}, &handles, &opened);
  db.reset(opened);
  return status.ok() ? db->DestroyColumnFamilyHandle(handles.front()) : status;
}

void SyncLogs(const Options& options) {
  const std::shared_ptr<rocksdb::FileSystem> disk = DiskOf(options);
  const fs::path store = StoreIn(options.directory);
  std::vector<std::string> names;
  Check(disk->GetChildren(store, {}, &names, nullptr));
  for (const std::string& name : names) {
    if (!name.ends_with(".log")) continue;
    std::unique_ptr<rocksdb::FSWritableFile> log;
    Check(disk->ReopenWritableFile(store / name, {}, &log, nullptr));
    Check(log->Sync({}, nullptr));
    // The kernel may still show bytes that an earlier sync failed to write.
    Check(log->InvalidateCache(0, 0));
    Check(log->Close({}, nullptr));
  }
}

bool LacksPermissions(const Options& options) {
  const auto is_denied = [](const fs::path& path) { return ::access(path.c_str(), W_OK) != 0 && errno == EACCES; };
  const fs::path store = StoreIn(options.directory);
  return std::ranges::any_of(std::array{store, store / "LOCK", SyncRecord::PathIn(options.directory)}, is_denied);
}

bool HasRoomToRecover(const Options& options) {
  const std::shared_ptr<rocksdb::FileSystem> disk = DiskOf(options);
  // RocksDB would delete a leftover with such a name.
  const fs::path probe = StoreIn(options.directory) / "000000.dbtmp";
  uint64_t free_bytes = 0;
  if (!disk->GetFreeSpace(options.directory, {}, &free_bytes, nullptr).ok()) return false;
  if (free_bytes < BytesInFiles(options, ".log").value_or(0) + kMiB) return false;
  return rocksdb::WriteStringToFile(disk.get(), "probe", probe, true).ok() && disk->DeleteFile(probe, {}, nullptr).ok();
}

}  // namespace cellar::embedded
