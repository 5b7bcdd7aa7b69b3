#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/file_descriptor.h"

namespace rocksdb {
class BackupEngine;
class BackupEngineReadOnly;
class BackupEngineReadOnlyBase;
}  // namespace rocksdb

namespace cellar::embedded {

class Store;

struct Backup {
  uint32_t id = 0;
  // Its list of files is unreadable, or names one that is missing. Nothing else is known of it then.
  bool is_damaged = false;
  int64_t taken_at_seconds = 0;
  uint64_t bytes = 0;
  int format = 0;
  std::string cluster_id{};
  // It holds every write up to this one, and perhaps some later.
  uint64_t sequence = 0;
};

// Backups that share the files they have in common: RocksDB's BackupEngine, a lock, and a file that marks the
// directory as ours. Calls block, and a backup exists only once it is whole and on disk.
class BackupDirectory {
 public:
  enum class Access : uint8_t {
    kList,    // Takes no lock.
    kRead,    // Keeps changes out.
    kChange,  // Keeps everybody out.
    kCreate,  // The same, and takes a new or empty directory too.
  };
  // Told now and then how much has been copied, on another thread. It returns whether to go on, and must not throw.
  using Watcher = std::function<bool(uint64_t bytes)>;

  BackupDirectory(std::filesystem::path path, Access access);
  ~BackupDirectory();

  // Oldest first.
  [[nodiscard]] std::vector<Backup> List() const;
  // Without an id, the newest, if that leaves no doubt.
  [[nodiscard]] Backup Find(std::optional<uint32_t> id) const;

  // Reads all of it. Throws kCorruption.
  void Verify(const Backup& backup) const;
  // The store gets a new cluster id, as it may lack writes that others have seen it make.
  void Restore(const Backup& backup, const std::filesystem::path& data) const;

  // What a crash at some moment during the call would have left.
  Backup Take(Store& store, const Watcher& watcher);
  void Delete(uint32_t id);
  // Spares the backups of other stores. Returns how many it deleted.
  size_t KeepNewest(const std::string& cluster_id, size_t count);

 private:
  [[nodiscard]] const rocksdb::BackupEngineReadOnlyBase& reader() const;
  void RequireUsable(const Backup& backup) const;

  std::filesystem::path path_;
  FileDescriptor locked_;
  // One of the two is set.
  std::unique_ptr<rocksdb::BackupEngineReadOnly> read_only_;
  std::unique_ptr<rocksdb::BackupEngine> writer_;
};

}  // namespace cellar::embedded
