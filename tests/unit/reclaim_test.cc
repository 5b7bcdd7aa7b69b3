// What dies must leave RocksDB, but not while a scanner can see it.

#include <gtest/gtest.h>

#include "engine/embedded/store.h"
#include "support/test_engine.h"

namespace cellar::test {
namespace {

class Reclaim : public testing::Test, public TestEngine {
 public:
  void WriteSmallAndLargeRow() {
    Write("large", ManyPuts(100, 500));
    Write("small", ManyPuts(2, 10));
    ASSERT_GT(StoredInTable().pages, 10U);
  }

  void CompactInBackground() {
    CompactFiles();
    AwaitJanitor();
  }
};

TEST_F(Reclaim, ExpiredRowsGoWithTheirBareTails) {
  Create({.ttl_seconds = 1});
  WriteSmallAndLargeRow();
  now += 999;
  CompactInBackground();
  EXPECT_EQ(StoredInAll().cells, 102U);
  now += 1;
  CompactInBackground();
  EXPECT_EQ(StoredInAll(), Stored{});
}

TEST_F(Reclaim, TombstonesThatReadsKeepCrossingAreCompacted) {
  Create();
  const auto is_littered = [this] {
    rocksdb::ReadOptions options;
    options.max_skippable_internal_keys = 1000;
    const std::unique_ptr<rocksdb::Iterator> entries(engine().BorrowStore()->db().NewIterator(options));
    for (entries->Seek("r"); entries->Valid();) entries->Next();
    return entries->status().IsIncomplete();
  };
  std::vector<Change> changes = ManyPuts(3000, 2100);
  Write("r", changes);
  // The two ends stay, so the row keeps several pages.
  changes.pop_back();
  changes.erase(changes.begin());
  for (Change& change : changes) change = {ChangeKind::kDeleteColumn, change.column};
  Write("r", changes);
  EXPECT_EQ(Cells("r").size(), 2U);
  AwaitJanitor();
  EXPECT_TRUE(is_littered());
  for (int read = 0; read < 100; ++read) ASSERT_EQ(Cells("r").size(), 2U);
  AwaitJanitor();
  EXPECT_FALSE(is_littered());
}

TEST_F(Reclaim, ATailStaysWhileEarlierPagesLive) {
  Create();
  std::vector<Change> puts = ManyPuts(100, 500);
  for (Change& put : std::span(puts).subspan(1)) put.ttl_ms = 5;
  Write("r", puts);
  now += 5;
  CompactInBackground();
  EXPECT_EQ(StoredInAll().cells, 1U);
  EXPECT_EQ(Cells("r").size(), 1U);
}

TEST_F(Reclaim, MinVersionsOutliveCompaction) {
  Create({.max_versions = 5, .min_versions = 1, .ttl_seconds = 1});
  Write("r", {Put("a", "old", now - 1), Put("a", "new", now)});
  now += kDayMs;
  CompactInBackground();
  EXPECT_EQ(StoredInAll().cells, 1U);
  EXPECT_EQ(Cells("r").at(0).value, "new");
}

TEST_F(Reclaim, WithoutACapNoDeleteBringsAnExpiredVersionBack) {
  Create({.min_versions = 2, .ttl_seconds = 1});
  const std::string value(300, 'v');
  std::vector<Change> puts;
  for (int age = 0; age < 2000; age += 10) puts.push_back(Put("a", value, kStartTime - age));
  Write("r", puts);
  const auto delete_version = [&](int age) {
    Write("r", {{ChangeKind::kDeleteVersion, {"f", "a"}, "", kStartTime - age}});
  };
  delete_version(500);
  EXPECT_EQ(Cells("r").size(), 99U);
  // With one marker.
  EXPECT_EQ(StoredInAll().cells, 100U);

  now += kDayMs;
  delete_version(0);
  ASSERT_EQ(Cells("r").size(), 1U);
  EXPECT_EQ(Cells("r").at(0).timestamp, kStartTime - 10);
}

TEST_F(Reclaim, ADeleteLeavesOnlyItsMarkerAndThatForAWeek) {
  Create();
  WriteSmallAndLargeRow();
  for (const char* row : {"large", "small"}) Write(row, {{ChangeKind::kDeleteRow}});
  EXPECT_EQ(StoredInTable(), Stored{});
  now += (7 * kDayMs) - 1;
  CompactInBackground();
  EXPECT_EQ(StoredInAll().cells, 2U);
  now += 1;
  CompactInBackground();
  EXPECT_EQ(StoredInAll(), Stored{});
}

TEST_F(Reclaim, ManyPagesOfMarkersExpire) {
  Create();
  std::vector<Change> deletes = ManyPuts(2000, 0);
  for (Change& change : deletes) change.kind = ChangeKind::kDeleteColumn;
  Write("r", deletes);
  ASSERT_GT(StoredInAll().pages, 2U);
  now += 7 * kDayMs;
  CompactInBackground();
  EXPECT_EQ(StoredInAll(), Stored{});
}

TEST_F(Reclaim, RepeatedDeletesShareAMarker) {
  Create();
  for (int i = 0; i < 10; ++i, ++now) Write("r", {{ChangeKind::kDeleteColumn, {"f", "lock"}}});
  EXPECT_EQ(StoredInAll().cells, 1U);
}

TEST_F(Reclaim, MajorCompactionRemovesMarkers) {
  Create();
  Write("r", {{ChangeKind::kDeleteRow}});
  Compact(false);
  EXPECT_EQ(StoredInAll().cells, 1U);
  Compact(true);
  EXPECT_EQ(StoredInAll(), Stored{});
}

TEST_F(Reclaim, ADroppedTableGoesAndItsNeighbourStays) {
  Create();
  WriteSmallAndLargeRow();
  Write("deleted", {{ChangeKind::kDeleteRow}});
  const TableSchema neighbour{{"", "neighbour"}, {{"f"}}};
  RunBlocking(engine().CreateTable(neighbour, {}));
  const std::vector<RowWrite> writes = {{"r", {Put("a", "1")}}};
  RunBlocking(engine().Write(neighbour.name, writes));
  Disable();
  RunBlocking(engine().DropTable(table));
  AwaitJanitor();
  EXPECT_EQ(StoredInAll(), (Stored{1, 1}));
}

TEST_F(Reclaim, ATruncatedTableGoesAlsoAcrossAReopening) {
  Create();
  WriteSmallAndLargeRow();
  Truncate();
  Reopen();
  AwaitJanitor();
  EXPECT_EQ(StoredInAll(), Stored{});
}

TEST_F(Reclaim, ADroppedTableGoesThoughAnOlderScannerIsOpen) {
  Create();
  WriteSmallAndLargeRow();
  const std::unique_ptr<Scanner> scanner = Open();
  Write("small", {Put("a", "later")});
  Truncate();
  AwaitJanitor();
  EXPECT_EQ(StoredInAll(), Stored{});
  EXPECT_EQ(FailureOf([&] { Fetch(*scanner); }), Code::kRefused);
}

TEST_F(Reclaim, ADroppedFamilyGoesWithItsMarkers) {
  CreateFamilies({{"f"}, {"g"}});
  WriteSmallAndLargeRow();
  Write("large", {{ChangeKind::kPut, {"g", "a"}, "stays"}, {ChangeKind::kDeleteColumn, {"f", "x"}}});
  Alter({{"g"}});
  AwaitJanitor();
  EXPECT_EQ(StoredInAll(), (Stored{1, 1}));
}

TEST_F(Reclaim, AScannerStillSeesWhatExpiresAndIsCompactedUnderIt) {
  Create({.ttl_seconds = 1});
  WriteSmallAndLargeRow();
  const std::vector<Piece> before = Fetch(*Open());
  std::unique_ptr<Scanner> scanner = Open();
  now += kDayMs;
  CompactInBackground();
  Compact(true);
  EXPECT_TRUE(Fetch(*Open()).empty());
  EXPECT_TRUE(Fetch(*scanner) == before);
  scanner.reset();
  CompactInBackground();
  EXPECT_EQ(StoredInAll(), Stored{});
}

TEST_F(Reclaim, AScannerStillSeesAFamilyThatIsDroppedUnderIt) {
  CreateFamilies({{"f"}, {"g"}});
  WriteSmallAndLargeRow();
  const std::vector<Piece> before = Fetch(*Open());
  Flush();
  const std::unique_ptr<Scanner> scanner = Open();
  Alter({{"g"}});
  CompactInBackground();
  EXPECT_TRUE(Fetch(*scanner) == before);
}

}  // namespace
}  // namespace cellar::test
