#include <gtest/gtest.h>

#include <thread>

#include "base/error.h"
#include "engine/hbase/setback.h"
#include "monitor/hot_rows.h"
#include "monitor/tally.h"

namespace cellar::monitor {
namespace {

TEST(ErrorForLog, ShowsOnlySizesAndWhatIsMarkedPublic) {
  const Error error(Code::kRefused, "{} {} {:02x} {:>8} {} {{{}}}", Public("table"), size_t{7}, 255, "value", 'c',
                    std::string("key"));
  EXPECT_STREQ(error.what(), "table 7 ff    value c {key}");
  EXPECT_EQ(error.for_log(), "table 7 ? ? ? {?}");
}

TEST(ErrorForLog, NamesHBasesExceptionButNotTheRowInIt) {
  try {
    std::rethrow_exception(hbase::FailureOf("org.apache.hadoop.hbase.NotServingRegionException", "row 'ann'"));
  } catch (const hbase::Setback& setback) {
    const Error error = setback.Causing(Code::kUnavailable, "gave up");
    EXPECT_STREQ(error.what(), "gave up: NotServingRegionException: row 'ann'");
    EXPECT_EQ(error.for_log(), "gave up: NotServingRegionException: ?");
  }
}

TEST(Counter, LosesNothingWhenThreadsShareSlots) {
  Counter counter;
  {
    std::vector<std::jthread> threads(300);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&counter] {
        for (int i = 0; i < 1000; ++i) counter.Add();
      });
    }
  }
  EXPECT_EQ(counter.Sum(), 300'000U);
}

TEST(Histogram, PutsATimeOnABoundInThatBoundsBucket) {
  Histogram histogram;
  const std::chrono::nanoseconds bound = std::chrono::microseconds(Histogram::kBoundsUs.front());
  histogram.Add(bound);
  histogram.Add(bound + std::chrono::nanoseconds(1));
  histogram.Add(std::chrono::hours(1));
  const Histogram::Totals totals = histogram.Sum();
  EXPECT_EQ(totals.buckets[0], 1U);
  EXPECT_EQ(totals.buckets[1], 1U);
  EXPECT_EQ(totals.buckets.back(), 1U);
  EXPECT_EQ(totals.count, 3U);
}

// A fixed stride would always land on the same step of this pattern.
TEST(HotRows, FindsTheRowsOfARegularPatternAmongManyColdOnes) {
  const std::string long_key(1000, 'k');
  for (int round = 0; round < 50'000; ++round) {
    NoteRow("pattern", "read", RowAccess::kRead);
    NoteRow("pattern", long_key + "a", RowAccess::kWrite);
    NoteRow("pattern", long_key + "b", RowAccess::kWrite);
    NoteRow("pattern", std::to_string(round), RowAccess::kRead);
  }
  std::vector<HotRow> rows = HotRows(10'000);
  std::erase_if(rows, [](const HotRow& row) { return row.table != "pattern"; });
  ASSERT_EQ(rows.size(), 3U);
  for (const HotRow& row : rows) {
    EXPECT_EQ(row.row, row.is_cut ? long_key.substr(0, 128) : "read");
    EXPECT_EQ(row.writes > 0, row.is_cut);
    EXPECT_EQ(row.reads > 0, !row.is_cut);
  }
}

}  // namespace
}  // namespace cellar::monitor
