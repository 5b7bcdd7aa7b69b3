#include "cli/backup_commands.h"

#include <fmt/chrono.h>

#include <boost/json/parse.hpp>

#include "base/error.h"
#include "cli/admin_commands.h"
#include "cli/progress.h"
#include "cli/rows/grid.h"
#include "cli/rows/text.h"
#include "engine/embedded/backup_directory.h"
#include "engine/embedded/embedded_engine.h"
#include "engine/embedded/maintenance.h"
#include "service/backups.h"

namespace cellar {
namespace {

namespace fs = std::filesystem;
using embedded::Backup;
using embedded::BackupDirectory;
using Access = BackupDirectory::Access;

std::string TimeOf(const Backup& backup) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(backup.taken_at_seconds));
}

bool IsWell(embedded::EmbeddedEngine& engine) {
  try {
    return engine.BorrowStore() != nullptr;
  } catch (const Error&) {
    return false;
  }
}

std::string BackUp(embedded::EmbeddedEngine& engine, const fs::path& path, std::optional<size_t> keep,
                   const Backups::Watcher& watcher) {
  BackupDirectory directory(path, Access::kCreate);
  // A store that has failed cannot reopen before the backup lets go of it.
  const auto goes_on = [&](uint64_t bytes) { return watcher(bytes) && IsWell(engine); };
  const Backup backup = directory.Take(*engine.BorrowStore(), goes_on);
  const size_t deleted = keep ? directory.KeepNewest(backup.cluster_id, *keep) : 0;
  return fmt::format("took backup {} in {}: {} bytes{}", backup.id, Quoted(path.native()), backup.bytes,
                     deleted == 0 ? "" : fmt::format("; deleted {} older", deleted));
}

void ShowCopied(Progress& progress, uint64_t bytes) { progress.Show(fmt::format("copied {} MiB", bytes / kMiB)); }

}  // namespace

void OfferBackups(Backups& backups, Engine& engine, const fs::path& directory) {
  auto* const store = dynamic_cast<embedded::EmbeddedEngine*>(&engine);
  if (!store) {
    backups.Refuse(
        "this server is a gateway and stores nothing; take HBase snapshots of your tables and of those in the "
        "namespace cellar_internal, or use `cellar copy`");
  } else if (directory.empty()) {
    backups.Refuse("this server has no place for backups; start it with --backups DIR");
  } else {
    backups.Allow(std::bind_front(BackUp, std::ref(*store), fs::absolute(directory)));
  }
}

void BackUpServer(const Remote& admin, std::optional<size_t> keep) {
  constexpr std::chrono::milliseconds kPollInterval(100);
  const std::string target = keep ? fmt::format("/backups?keep={}", *keep) : "/backups";
  boost::json::value job = boost::json::parse(AskAdmin(admin, "POST", target, 202));
  for (Progress progress; job.at("state") == "running";) {
    ShowCopied(progress, job.at("copiedBytes").to_number<uint64_t>());
    std::this_thread::sleep_for(kPollInterval);
    const std::string_view id = job.at("job").as_string();
    job = boost::json::parse(AskAdmin(admin, "GET", fmt::format("/backups/{}", id), 200));
  }
  const std::string_view outcome = job.at("outcome").as_string();
  if (job.at("state") != "done") throw Error(Code::kUnavailable, "{}", outcome);
  fmt::print("{}\n", outcome);
}

void BackUpStoppedStore(const fs::path& data, const fs::path& backups, std::optional<size_t> keep) {
  embedded::DataDirectory::RequireExisting(data);
  ThreadPool pool(1, "cellar-pool");
  embedded::EmbeddedEngine engine(embedded::MaintenanceOptions(data), pool);
  const std::string outcome = [&] {
    Progress progress;
    return BackUp(engine, backups, keep, [&progress](uint64_t bytes) {
      ShowCopied(progress, bytes);
      return true;
    });
  }();
  fmt::print("{}\n", outcome);
}

void ListBackups(const fs::path& backups) {
  rows::Grid grid({"ID", "TAKEN", "BYTES", "STORE"});
  for (const Backup& backup : BackupDirectory(backups, Access::kList).List()) {
    if (backup.is_damaged) {
      grid.Add({std::to_string(backup.id), "damaged"});
    } else {
      grid.Add({std::to_string(backup.id), TimeOf(backup), std::to_string(backup.bytes),
                rows::Printable(backup.cluster_id)});
    }
  }
  grid.Finish();
}

void VerifyBackups(const fs::path& backups, std::optional<uint32_t> id) {
  const BackupDirectory directory(backups, Access::kRead);
  std::vector<Backup> chosen = directory.List();
  // With none at all, this throws.
  if (id || chosen.empty()) chosen = {directory.Find(id)};
  size_t unusable = 0;
  for (const Backup& backup : chosen) {
    try {
      directory.Verify(backup);
      fmt::print("backup {} is sound\n", backup.id);
    } catch (const Error& error) {
      ++unusable;
      fmt::print("{}\n", error.what());
    }
    std::ignore = std::fflush(stdout);
  }
  if (unusable != 0) {
    throw Error(
        Code::kCorruption,
        "{} of {} backups cannot be restored. Later ones may share their files, so back up into a new directory",
        unusable, chosen.size());
  }
}

void DeleteBackup(const fs::path& backups, uint32_t id) {
  BackupDirectory(backups, Access::kChange).Delete(id);
  fmt::print("deleted backup {}\n", id);
}

void RestoreBackup(const fs::path& backups, std::optional<uint32_t> id, const fs::path& data) {
  const BackupDirectory directory(backups, Access::kRead);
  const Backup backup = directory.Find(id);
  directory.Restore(backup, data);
  fmt::print("restored backup {}, taken at {}, into {}\n", backup.id, TimeOf(backup), Quoted(data.native()));
}

}  // namespace cellar
