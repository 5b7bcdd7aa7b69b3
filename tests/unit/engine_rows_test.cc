// What the race against the model cannot reach: threads, very large rows, and settings with more than one outcome.

#include <gtest/gtest.h>

#include <algorithm>

#include "engine/measured_scanner.h"
#include "support/test_engine.h"

namespace cellar::test {
namespace {

class Rows : public testing::Test, public TestEngine {
 public:
  std::vector<Timestamp> TimestampsIn(const std::string& row) {
    std::vector<Timestamp> timestamps;
    for (const Cell& cell : Cells(row)) timestamps.push_back(cell.timestamp);
    return timestamps;
  }
};

std::vector<Timestamp> Countdown(Timestamp newest, Timestamp oldest) {
  std::vector<Timestamp> timestamps;
  for (; newest >= oldest; --newest) timestamps.push_back(newest);
  return timestamps;
}

Change Increment(const std::string& qualifier, int64_t amount) {
  return {ChangeKind::kIncrement, {"f", qualifier}, BigEndian(amount)};
}

TEST_F(Rows, ConcurrentIncrementsAreExactAndSeenWhole) {
  constexpr int kThreads = 4;
  constexpr int kRounds = 300;
  Create({.max_versions = 1});
  // These put the two counters on different pages.
  Write("r", ManyPuts(40, 500));
  std::vector<std::atomic<int>> times_returned((kThreads * kRounds) + 1);
  const auto count = [&] {
    for (int round = 0; round < kRounds; ++round) {
      const WriteResult result = Write("r", {Increment("", 1), Increment("z", -1)});
      ++times_returned.at(ReadBigEndian<int64_t>(result.cells.at(0).value));
      const std::vector<Cell> cells = Cells("r");
      EXPECT_EQ(ReadBigEndian<int64_t>(cells.front().value), -ReadBigEndian<int64_t>(cells.back().value));
      if (round % 10 == 0) ++now;
      if (round % 100 == 0) Compact();
    }
  };
  {
    std::vector<std::jthread> threads(kThreads);
    for (std::jthread& thread : threads) thread = std::jthread(count);
  }
  EXPECT_EQ(ReadBigEndian<int64_t>(Cells("r").front().value), kThreads * kRounds);
  EXPECT_EQ(std::count(times_returned.begin(), times_returned.end(), 1), kThreads * kRounds);
}

TEST_F(Rows, ALargeCapHoldsInReadsAndAfterDeletes) {
  Create({.max_versions = 1000});
  for (const char* row : {"newest", "named", "family"}) {
    for (Timestamp timestamp = 1; timestamp <= 1100; ++timestamp) {
      Write({row, {Put("a", "value", timestamp)}, {}, Durability::kAsync});
      if (timestamp > 1000) {
        ASSERT_EQ(TimestampsIn(row), Countdown(timestamp, timestamp - 999));
      }
    }
  }
  Scan pushed_out;
  pushed_out.selection.time_range = {0, 101};
  EXPECT_TRUE(Fetch(*Open(pushed_out)).empty());

  Write("newest", {{ChangeKind::kDeleteVersion, {"f", "a"}}});
  Write("named", {{ChangeKind::kDeleteVersion, {"f", "a"}, "", 1100}});
  Write("family", {{ChangeKind::kDeleteFamilyVersion, {"f", ""}, "", 1100}});
  for (const char* row : {"newest", "named", "family"}) EXPECT_EQ(TimestampsIn(row), Countdown(1099, 101)) << row;
}

TEST_F(Rows, RaisingTheCapShowsWhatNoCallReclaimed) {
  Create({.max_versions = 3});
  for (const char* row : {"untouched", "written"}) Write(row, {Put("a", "", 1), Put("a", "", 2), Put("a", "", 3)});
  Alter({FamilyWith("f", {.max_versions = 1})});
  EXPECT_EQ(TimestampsIn("untouched"), Countdown(3, 3));
  Write("written", {Put("a", "again", 3)});
  CompactFiles();
  Alter({FamilyWith("f", {.max_versions = 3})});
  EXPECT_EQ(TimestampsIn("untouched"), Countdown(3, 1));
  EXPECT_EQ(TimestampsIn("written"), Countdown(3, 3));
}

TEST_F(Rows, ALatePutIsKeptUntilTheFirstDeleteThatCoversIt) {
  Create({.keep_deleted = KeepDeleted::kYes});
  for (const Timestamp timestamp : {20, 40, 30}) Write("r", {{ChangeKind::kDeleteColumn, {"f", "a"}, "", timestamp}});
  Write("r", {Put("a", "late", 10)});
  Scan scan;
  scan.selection.time_range = {0, 20};
  EXPECT_EQ(Fetch(*Open(scan)).size(), 1U);
  scan.selection.time_range = {0, 21};
  EXPECT_EQ(Fetch(*Open(scan)).size(), 0U);
}

TEST_F(Rows, AGetOfManyTurnsSeesOneInstant) {
  Create({.max_versions = 1});
  const std::vector<Change> puts = ManyPuts(200, 100 * kKiB);
  Write("r", puts);
  BlockingExecutor executor;
  const Get get = AllVersionsOf("r");
  PieceSink sink;
  Started read(executor, engine().Read(table, std::span(&get, 1), sink));
  EXPECT_FALSE(read.done());
  Write("r", {{ChangeKind::kDeleteRow}});
  Compact();
  read.Finish();
  ASSERT_EQ(sink.pieces.size(), 1U);
  EXPECT_TRUE(std::ranges::equal(sink.pieces[0].cells, puts, {}, &Cell::value, &Change::value));
}

TEST_F(Rows, AScanKeepsNoPlaceInARowThatItHasLeft) {
  CreateFamilies({FamilyWith("f", {}), FamilyWith("g", {})});
  Write("r", {Put("q", "1"), {ChangeKind::kPut, {"g", std::string(kKiB, 'q')}, "unread"}});
  for (const bool reversed : {false, true}) {
    Scan scan;
    scan.reversed = reversed;
    scan.selection.columns.Add("f", std::nullopt);
    const auto scanner = Open(std::move(scan));
    EXPECT_EQ(Fetch(*scanner).size(), 1U);
    EXPECT_LT(dynamic_cast<const MeasuredScanner&>(*scanner).place_bytes(), kKiB);
  }
}

TEST(RewriteLimit, RefusesALargeRewriteButNotALargeDelete) {
  embedded::Options options;
  options.rewrite_bytes_max = 2 * kMiB;
  TestEngine store(options);
  store.Create({.max_versions = 1});
  const std::vector<Change> puts = ManyPuts(4000, kKiB);
  store.Write("r", puts);
  EXPECT_EQ(FailureOf([&] { store.Write("r", ManyPuts(4000, 1)); }), Code::kTooLarge);
  store.Compact();
  EXPECT_TRUE(std::ranges::equal(store.Cells("r"), puts, {}, &Cell::value, &Change::value));
  store.Write("r", {{ChangeKind::kDeleteRow}});
  EXPECT_EQ(store.StoredInTable(), Stored{});
}

}  // namespace
}  // namespace cellar::test
