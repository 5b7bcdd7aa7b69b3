#include "service/scanners.h"

#include <gtest/gtest.h>

#include "support/test_engine.h"

namespace cellar::test {
namespace {

class HeldScanners : public testing::Test, public TestEngine {
 public:
  HeldScanners() {
    Create();
    for (const char* row : {"a", "b", "c"}) Write(row, {Put("q", "1")});
  }

  Scanners::Id OpenIn(Scanners& holder, Scan scan = {}) { return RunBlocking(holder.Open(table, std::move(scan))); }

  static std::string FetchKeys(Scanners& holder, Scanners::Id id, int64_t count) {
    PieceSink sink;
    RunBlocking(holder.Fetch(id, count, sink));
    std::string keys;
    for (const Piece& piece : sink.pieces) keys += piece.row;
    return keys;
  }

  std::optional<Code> FetchFailure(Scanners::Id id) {
    return FailureOf([&] { FetchKeys(scanners, id, 1); });
  }

  Tables tables{engine()};
  Scanners scanners{tables, {std::chrono::hours(1), 64 * kKiB}};
};

TEST_F(HeldScanners, KeepTheirPlaceAndStyleUntilClosed) {
  const Scanners::Id id = RunBlocking(scanners.Open(table, {}, 7));
  EXPECT_EQ(FetchKeys(scanners, id, 2), "ab");
  EXPECT_EQ(FailureOf([&] { FetchKeys(scanners, id, -1); }), Code::kInvalidArgument);
  EXPECT_EQ(FetchKeys(scanners, id, 2), "c");
  EXPECT_EQ(FetchKeys(scanners, id, 2), "");
  EXPECT_EQ(std::any_cast<int>(scanners.StyleOf(id)), 7);
  EXPECT_TRUE(scanners.Close(id));
  EXPECT_FALSE(scanners.Close(id));
  EXPECT_EQ(FetchFailure(id), Code::kScannerNotFound);
  EXPECT_EQ(OpenSnapshots(), 0U);
}

TEST_F(HeldScanners, ExpireWithoutAnyCall) {
  Scanners impatient(tables, {std::chrono::milliseconds(10), kMiB});
  const Scanners::Id id = OpenIn(impatient);
  EXPECT_TRUE(Eventually([&] { return OpenSnapshots() == 0; }));
  EXPECT_EQ(FailureOf([&] { FetchKeys(impatient, id, 1); }), Code::kScannerNotFound);
}

TEST_F(HeldScanners, EvictTheLongestIdle) {
  const Scanners::Id busy = OpenIn(scanners);
  const Scanners::Id idle = OpenIn(scanners);
  Scanners::Id newest = 0;
  for (int i = 0; i < 500; ++i) {
    newest = OpenIn(scanners);
    ASSERT_EQ(FetchFailure(busy), std::nullopt);
  }
  EXPECT_EQ(FetchFailure(idle), Code::kScannerNotFound);
  EXPECT_EQ(FetchKeys(scanners, newest, 5), "abc");
  EXPECT_LT(OpenSnapshots(), 100U);
}

TEST_F(HeldScanners, RefuseOneThatWouldEvictMostOthers) {
  Scan scan;
  scan.selection.columns.Add("f", std::string(32 * kKiB, 'q'));
  EXPECT_EQ(FailureOf([&] { OpenIn(scanners, scan); }), Code::kTooLarge);
}

TEST_F(HeldScanners, FailAtTheFetchAndKeepFailing) {
  const Scanners::Id opened_before = OpenIn(scanners);
  Disable();
  const Scanners::Id opened_after = OpenIn(scanners);
  EXPECT_EQ(FetchFailure(opened_before), Code::kTableDisabled);
  RunBlocking(engine().SetEnabled(table, true));
  EXPECT_EQ(FetchFailure(opened_before), Code::kTableDisabled);
  EXPECT_EQ(FetchFailure(opened_after), Code::kTableDisabled);
  EXPECT_EQ(OpenSnapshots(), 0U);
}

TEST_F(HeldScanners, FailForGoodOnceAFetchIsAbandoned) {
  Write("a", ManyPuts(3, 9 * kMiB));
  const Scanners::Id id = OpenIn(scanners);
  PieceSink sink;
  sink.is_abandoned = [] { return true; };
  EXPECT_EQ(FailureOf([&] { RunBlocking(scanners.Fetch(id, 3, sink)); }), Code::kRefused);
  EXPECT_EQ(FetchFailure(id), Code::kRefused);
}

TEST_F(HeldScanners, FailIfRowsAreNotDelivered) {
  const Scanners::Id id = OpenIn(scanners);
  PieceSink sink;
  RunBlocking(scanners.FetchToDeliver(id, 1, sink))->Confirm();
  EXPECT_EQ(FetchKeys(scanners, id, 1), "b");
  RunBlocking(scanners.FetchToDeliver(id, 1, sink));
  EXPECT_EQ(FetchFailure(id), Code::kRefused);
  EXPECT_EQ(OpenSnapshots(), 0U);
}

TEST_F(HeldScanners, ServeFetchesInTurnEvenIfClosedMeanwhile) {
  // A row this large makes the fetch leave the calling thread.
  Write("a", ManyPuts(100, 10 * kKiB));
  const Scanners::Id id = OpenIn(scanners);
  BlockingExecutor executor;
  PieceSink first;
  PieceSink second;
  Started first_fetch(executor, scanners.Fetch(id, 2, first));
  Started second_fetch(executor, scanners.Fetch(id, 2, second));
  EXPECT_FALSE(second_fetch.done());
  EXPECT_TRUE(scanners.Close(id));
  second_fetch.Finish();
  first_fetch.Finish();
  EXPECT_EQ(first.pieces.at(0).cells.size(), 101U);
  EXPECT_EQ(first.pieces.at(1).row, "b");
  EXPECT_EQ(second.pieces.at(0).row, "c");
}

}  // namespace
}  // namespace cellar::test
