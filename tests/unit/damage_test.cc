// Damages each file of a store, or of its backup, in several ways. Whatever then opens must hold every row, or fail
// the reads of those that it has lost. CELLAR_DAMAGES is the number of random places for each way and file.

#include <absl/cleanup/cleanup.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include <fstream>
#include <iterator>
#include <random>

#include "engine/embedded/backup_directory.h"
#include "engine/embedded/page_source.h"
#include "engine/embedded/store.h"
#include "support/setting.h"
#include "support/test_engine.h"

namespace cellar::test {
namespace {

namespace fs = std::filesystem;
using embedded::BackupDirectory;
using embedded::Check;
// By their paths inside a directory.
using Files = std::map<fs::path, std::string>;

Files FilesIn(const fs::path& directory) {
  Files files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
    if (entry.is_directory()) continue;
    std::ifstream file(entry.path(), std::ios::binary);
    files[entry.path().lexically_relative(directory)] = {std::istreambuf_iterator(file), {}};
  }
  return files;
}

void LayOut(const Files& files, const fs::path& directory) {
  for (const auto& [name, bytes] : files) {
    fs::create_directories((directory / name).parent_path());
    std::ofstream(directory / name, std::ios::binary) << bytes;
  }
}

class Damage : public testing::Test, public TestEngine {
 public:
  Damage() {
    spdlog::set_level(spdlog::level::off);
    Create();
    for (int file = 0; file < 2; ++file) {
      WriteRows(60);
      Flush();
    }
    WriteRows(150);
  }
  ~Damage() override { spdlog::set_level(spdlog::level::info); }

 protected:
  rocksdb::DB& db() { return engine().BorrowStore()->db(); }
  fs::path directory() { return fs::path(db().GetName()).parent_path(); }

  // Mostly new ones, between and over the old.
  void WriteRows(int count) {
    for (; count > 0; --count) {
      const std::string row = fmt::format("{:03}", random_() % 1000);
      std::string value;
      while (value.size() < 250) value += BigEndian(random_());
      Write(row, {Put("a", value)});
      rows_[row] = {row, Cells(row)};
    }
  }

  // Counts how often `is_reported` held, and how often the damage was harmless.
  void DamageEach(const Files& sound, const std::function<bool(const Files&)>& is_reported, uint64_t places) {
    std::map<std::string, int> tally;
    for (const auto& [name, bytes] : sound) {
      const auto check = [&, &name = name](const std::string& way, const std::optional<std::string>& damaged) {
        SCOPED_TRACE(name.string() + ": " + way);
        Files files = sound;
        files.erase(name);
        if (damaged) files[name] = *damaged;
        ++tally[is_reported(files) ? "reported" : "harmless"];
      };
      check("deleted", std::nullopt);
      if (bytes.empty()) continue;
      check("emptied", "");
      check("all zeros", std::string(bytes.size(), '\0'));
      for (uint64_t place = 0; place < places; ++place) {
        const size_t at = random_() % bytes.size();
        std::string changed = bytes;
        changed[at] = static_cast<char>(changed[at] ^ (1 << (random_() % 8)));
        check(fmt::format("a bit flipped at {}", at), changed);
        check(fmt::format("cut at {}", at), bytes.substr(0, at));
        const size_t sector = at / 512 * 512;
        changed = bytes;
        std::fill_n(&changed[sector], std::min<size_t>(512, bytes.size() - sector), '\0');
        check(fmt::format("a sector of zeros at {}", sector), changed);
      }
    }
    EXPECT_GT(tally["reported"], 0);
    fmt::print("{}\n", tally);
  }

  // Whether the opening or a read fails.
  bool IsReportedBy(const fs::path& directory) {
    TestDisk no_syncs;
    std::optional<embedded::EmbeddedEngine> opened;
    const embedded::Options options{.directory = directory, .file_system = no_syncs.MakeFileSystem()};
    const Files before = FilesIn(directory);
    try {
      opened.emplace(options, pool_);
    } catch (const Error& error) {
      // The blocks that hold the catalog are read only after the recovery.
      const bool is_in_block = std::string_view(error.what()).find(".sst") != std::string_view::npos;
      EXPECT_TRUE(is_in_block || std::ranges::includes(FilesIn(directory), before)) << error.what();
      return true;
    }
    std::vector<Piece> all;
    bool has_failed = false;
    const auto attempt = [&](const std::function<void()>& read) {
      const std::optional<Code> failure = FailureOf(read);
      EXPECT_TRUE(!failure || failure == Code::kCorruption) << NameOf(*failure);
      has_failed |= failure.has_value();
    };
    size_t wrong_rows = 0;
    for (const auto& [row, piece] : rows_) {
      all.push_back(piece);
      attempt([&] {
        const Get get = AllVersionsOf(all.back().row);
        PieceSink sink;
        RunBlocking(opened->Read(table, std::span(&get, 1), sink));
        wrong_rows += sink.pieces.at(0) == all.back() ? 0 : 1;
      });
    }
    EXPECT_EQ(wrong_rows, 0U);
    for (const bool reversed : {false, true}) {
      attempt([&] {
        std::vector<Piece> scanned =
            Fetch(*RunBlocking(opened->OpenScanner(table, {.range = {}, .reversed = reversed, .selection = {}})));
        if (reversed) std::ranges::reverse(scanned);
        EXPECT_TRUE(scanned == all);
      });
    }
    return has_failed;
  }

  // The syncer notes a sync only after its waiters have been answered.
  void AwaitSyncRecord() {
    ASSERT_TRUE(
        Eventually([&] { return embedded::SyncRecord::Read(directory()).sequence == db().GetLatestSequenceNumber(); }));
  }

  void DamageTheStore() {
    // As a compaction would, this notes the newest sequence number in the manifest.
    Check(db().SetOptions({{"level0_file_num_compaction_trigger", "5"}}));
    AwaitSyncRecord();
    const auto is_reported = [&](const Files& files) {
      const TemporaryDirectory copy;
      LayOut(files, copy.path());
      const bool at_first = IsReportedBy(copy.path());
      // A supervisor starts the server again, and that must not make the damage pass.
      EXPECT_TRUE(!at_first || IsReportedBy(copy.path()));
      return at_first;
    };
    DamageEach(FilesIn(directory()), is_reported, Setting("CELLAR_DAMAGES", 3));
  }

  std::mt19937_64 random_{1};  // NOLINT(cert-msc32-c, cert-msc51-cpp)
  std::map<std::string, Piece> rows_;
  ThreadPool pool_{1, "test-reads"};
};

TEST_F(Damage, ToAnyFileIsReportedOrHarmless) { DamageTheStore(); }

TEST_F(Damage, ToAnyFileIsReportedOrHarmlessDuringAFlush) {
  Check(db().PauseBackgroundWork());
  const absl::Cleanup resume = [this] { Check(db().ContinueBackgroundWork()); };
  rocksdb::FlushOptions only_begin;
  only_begin.wait = false;
  Check(db().Flush(only_begin));
  WriteRows(20);
  DamageTheStore();
}

TEST_F(Damage, ToTheStartOfALogIsReportedAlthoughItsNextBlockStartsWithAWrite) {
  constexpr uint64_t kBlockBytes = 32 * kKiB;
  Flush();
  std::unique_ptr<rocksdb::LogFile> log;
  const auto write = [&](size_t bytes) {
    const std::string row = fmt::format("z{:03}", rows_.size());
    Write(row, {Put("a", std::string(bytes, 'v'))});
    rows_[row] = {row, Cells(row)};
    Check(db().GetCurrentWalFile(&log));
    return FilesIn(directory()).at("store" + log->PathName()).find_last_not_of('\0') + 1;
  };
  const uint64_t record = write(1000);
  uint64_t size = record;
  while (kBlockBytes - size > 2 * record) size = write(1000);
  ASSERT_EQ(write(1000 + kBlockBytes - size - record), kBlockBytes);
  write(1000);
  AwaitSyncRecord();

  Files files = FilesIn(directory());
  files.at("store" + log->PathName()).replace(0, 512, 512, '\0');
  const TemporaryDirectory copy;
  LayOut(files, copy.path());
  EXPECT_TRUE(IsReportedBy(copy.path()));
}

TEST_F(Damage, ToABackupIsFoundByVerifyingAndByRestoring) {
  const TemporaryDirectory backups;
  BackupDirectory(backups.path(), BackupDirectory::Access::kCreate).Take(*engine().BorrowStore(), [](uint64_t) {
    return true;
  });
  const auto is_reported = [&](const Files& files) {
    const TemporaryDirectory copy;
    const TemporaryDirectory restored;
    LayOut(files, copy.path());
    std::optional<BackupDirectory> damaged;
    if (FailureOf([&] { damaged.emplace(copy.path(), BackupDirectory::Access::kRead); })) return true;
    const bool is_found = FailureOf([&] { damaged->Verify(damaged->Find({})); }).has_value();
    const bool is_refused = FailureOf([&] { damaged->Restore(damaged->Find({}), restored.path()); }).has_value();
    EXPECT_TRUE(is_found || !is_refused);
    EXPECT_TRUE(is_refused ? !fs::exists(restored.path() + "/FORMAT") : !IsReportedBy(restored.path()));
    return is_found;
  };
  DamageEach(FilesIn(backups.path()), is_reported, Setting("CELLAR_DAMAGES", 1));
}

TEST_F(Damage, ThatCompactionMeetsLeavesWritesGoingUntilTheyWouldHangAndReadsGoing) {
  Flush();
  Reopen();
  std::vector<rocksdb::LiveFileMetaData> files;
  db().GetLiveFilesMetaData(&files);
  std::fstream(files.at(0).db_path + files.at(0).name, std::ios::in | std::ios::out).seekp(10'000) << "damage";
  // Each flush adds a file that overlaps the damaged one.
  int flushes = 0;
  std::optional<Code> failure;
  for (; !failure; ++flushes) {
    ASSERT_LT(flushes, 1000);
    failure = FailureOf([&] {
      for (const char* row : {"!", "~"}) Write(row, {Put("a", std::to_string(flushes))});
      Flush();
    });
  }
  EXPECT_GT(flushes, 10);
  // A flush that was waiting is told the cause.
  EXPECT_TRUE(failure == Code::kUnavailable || failure == Code::kOutcomeUnknown || failure == Code::kCorruption);
  EXPECT_TRUE(
      Eventually([&] { return !FailureOf([&] { EXPECT_GE(std::stoi(Cells("~").at(0).value), flushes - 2); }); }));
}

}  // namespace
}  // namespace cellar::test
