#include "engine/embedded/backup_directory.h"

#include <rocksdb/utilities/backup_engine.h>
#include <rocksdb/utilities/stackable_db.h>

#include <algorithm>
#include <sstream>

#include "engine/embedded/data_directory.h"
#include "engine/embedded/directories.h"
#include "engine/embedded/maintenance.h"
#include "engine/embedded/recovery.h"
#include "engine/embedded/store.h"

namespace cellar::embedded {
namespace {

namespace fs = std::filesystem;

// BackupEngine deletes what it does not know from its folders, so it is given no directory without this.
constexpr const char* kMarkFile = "CELLAR_BACKUPS";
constexpr uint64_t kWatchedBytes = 4 * kMiB;

void Require(const rocksdb::Status& status, std::string_view failed) {
  if (status.ok()) return;
  throw Error(status.IsCorruption() ? Code::kCorruption : Code::kUnavailable, "{}: {}", failed, status.ToString());
}

// RocksDB notes the sizes of the logs one after another. If a sync came in between, an older log would be cut short
// and a newer one not, which leaves a gap. A log that has a successor on disk is complete, so it is measured again.
class WholeLogs final : public rocksdb::StackableDB {
 public:
  explicit WholeLogs(rocksdb::DB& db) : StackableDB(std::shared_ptr<DB>(&db, [](DB* /*borrowed*/) {})) {}

  rocksdb::Status GetLiveFilesStorageInfo(const rocksdb::LiveFilesStorageInfoOptions& options,
                                          std::vector<rocksdb::LiveFileStorageInfo>* files) override {
    rocksdb::Status status = db_->GetLiveFilesStorageInfo(options, files);
    for (rocksdb::LiveFileStorageInfo& file : *files) {
      if (!status.ok() || file.file_type != rocksdb::kWalFile || file.trim_to_size) continue;
      status = GetEnv()->GetFileSize(file.directory + '/' + file.relative_filename, &file.size);
    }
    return status;
  }
};

Backup BackupOf(const rocksdb::BackupInfo& info) {
  Backup backup{.id = info.backup_id, .taken_at_seconds = info.timestamp, .bytes = info.size};
  std::istringstream label(info.app_metadata);
  backup.is_damaged = !(label >> backup.format >> backup.cluster_id >> backup.sequence);
  return backup;
}

}  // namespace

BackupDirectory::BackupDirectory(fs::path path, Access access) : path_(std::move(path)) {
  const std::string name = Quoted(path_.native());
  if (access == Access::kCreate) CreatePrivateDirectory(path_);
  if (access != Access::kList) {
    std::optional<FileDescriptor> locked =
        TryLockDirectory(path_, access == Access::kRead ? Sharing::kShared : Sharing::kExclusive);
    if (!locked) throw Error(Code::kRefused, "{} is in use by another backup, restore or server", name);
    locked_ = std::move(*locked);
  }
  if (!fs::exists(path_ / kMarkFile)) {
    if (access != Access::kCreate) throw Error(Code::kRefused, "{} holds no backups of Cellar", name);
    if (!HoldsOnly(path_, {}))
      throw Error(Code::kRefused, "{} holds other files; give backups a directory of their own", name);
    WriteDurably(*rocksdb::FileSystem::Default(), path_ / kMarkFile,
                 "`cellar backup list` shows what is here. Copy or delete this directory only as a whole.\n");
  }
  // RocksDB cannot open a backup in place by a relative path.
  rocksdb::BackupEngineOptions options(fs::absolute(path_));
  options.callback_trigger_interval_size = kWatchedBytes;
  const std::string failed = "cannot open the backups in " + name;
  if (access >= Access::kChange) {
    rocksdb::BackupEngine* opened = nullptr;
    Require(rocksdb::BackupEngine::Open(options, rocksdb::Env::Default(), &opened), failed);
    writer_.reset(opened);
  } else {
    rocksdb::BackupEngineReadOnly* opened = nullptr;
    Require(rocksdb::BackupEngineReadOnly::Open(options, rocksdb::Env::Default(), &opened), failed);
    read_only_.reset(opened);
  }
}

BackupDirectory::~BackupDirectory() = default;

const rocksdb::BackupEngineReadOnlyBase& BackupDirectory::reader() const {
  if (writer_) return *writer_;
  return *read_only_;
}

std::vector<Backup> BackupDirectory::List() const {
  std::vector<rocksdb::BackupInfo> whole;
  std::vector<rocksdb::BackupID> damaged;
  reader().GetBackupInfo(&whole);
  reader().GetCorruptedBackups(&damaged);
  std::vector<Backup> backups;
  std::ranges::transform(whole, std::back_inserter(backups), BackupOf);
  for (const rocksdb::BackupID id : damaged) backups.push_back({.id = id, .is_damaged = true});
  std::ranges::sort(backups, {}, &Backup::id);
  return backups;
}

Backup BackupDirectory::Find(std::optional<uint32_t> id) const {
  const std::vector<Backup> backups = List();
  const std::string name = Quoted(path_.native());
  if (id) {
    const auto found = std::ranges::find(backups, *id, &Backup::id);
    if (found == backups.end()) throw Error(Code::kRefused, "there is no backup {} in {}", *id, name);
    return *found;
  }
  if (backups.empty()) throw Error(Code::kRefused, "there is no finished backup in {}", name);
  const Backup& newest = backups.back();
  const auto is_of_another = [&](const Backup& each) {
    return !each.is_damaged && each.cluster_id != newest.cluster_id;
  };
  if (!newest.is_damaged && std::ranges::any_of(backups, is_of_another)) {
    throw Error(Code::kRefused, "{} holds backups of several stores; choose one with --id", name);
  }
  return newest;
}

void BackupDirectory::RequireUsable(const Backup& backup) const {
  if (backup.is_damaged) {
    rocksdb::BackupInfo ignored;
    Require(reader().GetBackupInfo(backup.id, &ignored), fmt::format("backup {} is damaged", backup.id));
    throw Error(Code::kCorruption, "backup {} is damaged: its label is unreadable", backup.id);
  }
  if (backup.format > DataDirectory::kFormat) {
    throw Error(Code::kRefused, "backup {} is in format {}, newer than this version's {}; use a newer Cellar",
                backup.id, backup.format, DataDirectory::kFormat);
  }
}

void BackupDirectory::Verify(const Backup& backup) const {
  RequireUsable(backup);
  const std::string failed = fmt::format("backup {} is damaged", backup.id);
  Require(reader().VerifyBackup(backup.id, true), failed);
  // That shows only that the files are as they were copied. The store's own checksums tell whether they were sound.
  rocksdb::BackupInfo files;
  Require(reader().GetBackupInfo(backup.id, &files, true), failed);
  rocksdb::Options options;
  options.env = files.env_for_open.get();
  options.max_open_files = 64;
  rocksdb::DB* opened = nullptr;
  Require(rocksdb::DB::OpenForReadOnly(options, files.name_for_open, &opened), failed);
  const std::unique_ptr<rocksdb::DB> db(opened);
  Require(db->VerifyChecksum(), failed);
  if (db->GetLatestSequenceNumber() < backup.sequence) throw Error(Code::kCorruption, "{}: its log ends early", failed);
}

void BackupDirectory::Restore(const Backup& backup, const fs::path& data) const {
  RequireUsable(backup);
  DataDirectory::Restore(data, [&] {
    const fs::path files = StoreIn(data);
    Require(reader().RestoreDBFromBackup(backup.id, files, files), fmt::format("cannot restore backup {}", backup.id));
    SyncRecord(data).Note(backup.sequence);
    const Options options = MaintenanceOptions(data);
    Store store(options, {}, [](const std::string& /*reason*/) {});
    Require(store.db().VerifyChecksum(), fmt::format("backup {} is damaged", backup.id));
    store.EditCatalog([&store](Catalog& catalog) { catalog.cluster_id = store.db().GetEnv()->GenerateUniqueId(); });
  });
}

Backup BackupDirectory::Take(Store& store, const Watcher& watcher) {
  const Sequence sequence = store.db().GetLatestSequenceNumber();
  RunBlocking(store.syncer().RequireSeen(sequence));
  const std::string label = fmt::format("{} {} {}", DataDirectory::kFormat, store.catalog()->cluster_id, sequence);

  rocksdb::CreateBackupOptions options;
  // Logs are not shared between backups, so this keeps them short. They are still needed: a compaction may already
  // have dropped a table whose end only the log records.
  options.flush_before_backup = true;
  uint64_t copied = 0;
  options.progress_callback = [&] {
    copied += kWatchedBytes;
    if (!watcher(copied)) writer_->StopBackup();
  };
  WholeLogs db(store.db());
  rocksdb::BackupID id = 0;
  Require(writer_->CreateNewBackupWithMetadata(options, &db, label, &id), "the backup failed");
  return Find(id);
}

void BackupDirectory::Delete(uint32_t id) {
  Require(writer_->DeleteBackup(Find(id).id), fmt::format("cannot delete backup {}", id));
}

size_t BackupDirectory::KeepNewest(const std::string& cluster_id, size_t count) {
  std::vector<Backup> own = List();
  std::erase_if(own, [&cluster_id](const Backup& each) { return each.cluster_id != cluster_id; });
  own.resize(own.size() - std::min(own.size(), count));
  for (const Backup& old : own) Delete(old.id);
  return own.size();
}

}  // namespace cellar::embedded
