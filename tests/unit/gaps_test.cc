#include "engine/embedded/gaps.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rocksdb/perf_context.h>

#include <random>

#include "support/test_engine.h"

namespace cellar::test {
namespace {

using embedded::Gaps;

void NotePut(Gaps& gaps, const std::string& key) {
  rocksdb::WriteBatch batch;
  ASSERT_TRUE(batch.Put(key, "page").ok());
  gaps.MakeRoomFor(batch);
}

std::string StartFor(Gaps& gaps, rocksdb::SequenceNumber sequence) {
  return std::string(PastGaps(gaps.Within("a", "z", sequence), "b"));
}

TEST(Gaps, HoldOnlyForLaterSnapshotsAndYieldToWritesMadeWhileTheyAreLearnt) {
  Gaps gaps;
  gaps.Learn("b", "y", [&]() -> Gaps::Gap {
    EXPECT_EQ(StartFor(gaps, 100), "b");
    NotePut(gaps, "m");
    return {"b", "p", 10};
  });
  EXPECT_EQ(StartFor(gaps, 9), "b");
  EXPECT_EQ(StartFor(gaps, 10), "m");
  NotePut(gaps, "b");
  EXPECT_EQ(StartFor(gaps, 10), "b");
}

// Its rows 1 to kLast - 1 have been deleted, and a scanner still sees them.
class WatchedQueue : public testing::Test, public TestEngine {
 public:
  static constexpr int kLast = 1500;

  WatchedQueue() {
    Create();
    Apply(0, kLast + 1, Put("q", "1"));
    watcher = Open();
    Apply(1, kLast, {ChangeKind::kDeleteRow});
  }

  static std::string Key(int row) { return fmt::format("{:05}", row); }

  void Apply(int from, int to, const Change& change) {
    std::vector<RowWrite> writes;
    for (int row = from; row < to; ++row) writes.push_back({Key(row), {change}});
    RunBlocking(engine().Write(table, writes));
  }

  std::vector<std::string> Keys(bool reversed) {
    std::vector<std::string> keys;
    for (const Piece& piece : Fetch(*Open({{}, reversed, {}}))) keys.push_back(piece.row);
    if (reversed) std::ranges::reverse(keys);
    return keys;
  }

  void ReadUntilNoticed(bool reversed) {
    for (int read = 0; read < 150; ++read) Keys(reversed);
    AwaitJanitor();
  }

  std::unique_ptr<Scanner> watcher;
};

class WatchedQueueRead : public WatchedQueue, public testing::WithParamInterface<bool> {};

TEST_P(WatchedQueueRead, JumpsOverItsTombstonesButNotOverANewRow) {
  ReadUntilNoticed(GetParam());
  for (const bool reversed : {false, true}) {
    const uint64_t before = rocksdb::get_perf_context()->internal_delete_skipped_count;
    EXPECT_EQ(Keys(reversed), (std::vector{Key(0), Key(kLast)}));
    EXPECT_LT(rocksdb::get_perf_context()->internal_delete_skipped_count - before, 10U);
  }
  Apply(700, 701, Put("q", "2"));
  for (const bool reversed : {false, true}) EXPECT_EQ(Keys(reversed), (std::vector{Key(0), Key(700), Key(kLast)}));
  EXPECT_EQ(Fetch(*watcher).size(), kLast + 1U);
}

INSTANTIATE_TEST_SUITE_P(EitherWay, WatchedQueueRead, testing::Bool());

TEST_F(WatchedQueue, ShowsEveryWriteWhileTheJanitorLearnsGaps) {
  std::mt19937 random(1);
  for (int round = 0; round < 400; ++round) {
    const int row = std::uniform_int_distribution(1, kLast - 1)(random);
    Apply(row, row + 1, Put("q", "2"));
    ASSERT_EQ(Keys(round % 2 == 0), (std::vector{Key(0), Key(row), Key(kLast)}));
    Apply(row, row + 1, {ChangeKind::kDeleteRow});
    ASSERT_EQ(Keys(round % 3 == 0), (std::vector{Key(0), Key(kLast)}));
  }
}

}  // namespace
}  // namespace cellar::test
