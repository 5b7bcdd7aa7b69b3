#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "engine/embedded/embedded_engine.h"
#include "support/helpers.h"
#include "support/pieces.h"
#include "support/test_disk.h"

namespace cellar::test {

constexpr Timestamp kStartTime = 1'700'000'000'000;
constexpr int64_t kDayMs = int64_t{24} * 60 * 60 * 1000;

FamilySchema FamilyWith(const std::string& name, const Retention& retention);

inline Change Put(const std::string& qualifier, std::string value, std::optional<Timestamp> timestamp = {}) {
  return {ChangeKind::kPut, {"f", qualifier}, std::move(value), timestamp};
}

// Puts that fill `count` columns of family f.
std::vector<Change> ManyPuts(int count, size_t value_bytes);

inline Get AllVersionsOf(const std::string& row) {
  auto selection = std::make_shared<Selection>();
  selection->max_versions = kUnlimited;
  return {row, std::move(selection)};
}

std::vector<Piece> Fetch(Scanner& scanner, int64_t count = kUnlimited);

// What RocksDB holds for rows, whether or not a read would return it.
struct Stored {
  size_t pages = 0;
  size_t cells = 0;

  bool operator==(const Stored&) const = default;
};

// An embedded engine in a fresh directory, with a clock and a disk that the test controls. Its calls block, and
// concern one table.
class TestEngine {
 public:
  explicit TestEngine(embedded::Options options = {});

  embedded::EmbeddedEngine& engine() { return *engine_; }
  void Reopen();

  void CreateFamilies(std::vector<FamilySchema> families);
  void Create(const Retention& retention = {}) { CreateFamilies({FamilyWith("f", retention)}); }
  void Alter(std::vector<FamilySchema> families);
  void Disable() { RunBlocking(engine_->SetEnabled(table, false)); }
  void Truncate();

  // Throws the write's failure.
  WriteResult Write(const RowWrite& write);
  WriteResult Write(const std::string& row, std::vector<Change> changes) { return Write({row, std::move(changes)}); }
  std::vector<Piece> Read(std::span<const Get> gets);
  // Every version.
  std::vector<Cell> Cells(const std::string& row);
  std::unique_ptr<Scanner> Open(Scan scan = {}) { return RunBlocking(engine_->OpenScanner(table, std::move(scan))); }

  // These return when the work is done. The first is the user's call, and the others are RocksDB's own work.
  void Compact(bool major = false);
  void Flush();
  void CompactFiles();
  void AwaitJanitor();

  // These throw kCorruption if the pages break the rules in keys.h.
  Stored StoredInTable();
  Stored StoredInAll();
  uint64_t OpenSnapshots();

  const TableName table{"", "t"};
  std::atomic<Timestamp> now = kStartTime;
  TestDisk disk;

 private:
  TemporaryDirectory directory_;
  embedded::Options options_;
  ThreadPool pool_{2, "test-pool"};
  std::unique_ptr<embedded::EmbeddedEngine> engine_;
};

}  // namespace cellar::test
