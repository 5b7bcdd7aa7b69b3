// How much of a table a filter reads, told by whether the read needs more than one turn on the pool.

#include <gtest/gtest.h>

#include "model/filter/limits.h"
#include "model/filter/parse.h"
#include "support/test_engine.h"

namespace cellar::test {
namespace {

// The engine gives up on it after one turn on the pool.
struct ImpatientSink final : RowSink {
  ImpatientSink() {
    is_abandoned = [] { return true; };
  }

  void BeginRow(std::string_view /*key*/) override {}
  void AddCell(const CellView& /*cell*/) override { ++cells; }
  void EndRow(bool /*more*/) override {}

  int cells = 0;
};

class FilterEffort : public testing::Test, public TestEngine {
 public:
  static constexpr int kCells = 2000;
  static constexpr size_t kValueBytes = 10'000;

  FilterEffort() { Create({.max_versions = kDependentVersionsMax + 1}); }

  static Scan ScanThrough(std::string_view filter, bool reversed = false) {
    Scan scan;
    scan.reversed = reversed;
    scan.selection.filter = filter.starts_with('{') ? ParseFilterJson(filter) : ParseFilterLanguage(filter);
    return scan;
  }

  // Nothing if that takes long.
  std::optional<int> QuickCount(const Scan& scan) {
    ImpatientSink sink;
    if (FailureOf([&] { RunBlocking(Open(scan)->Fetch(kUnlimited, sink)); })) return std::nullopt;
    return sink.cells;
  }

  void ExpectToSeek(std::string_view filter, int cells, bool reversed = false) {
    SCOPED_TRACE(filter);
    Scan scan = ScanThrough(filter, reversed);
    EXPECT_EQ(QuickCount(scan), cells);
    scan.selection.filter_seeks = false;
    EXPECT_EQ(QuickCount(scan), std::nullopt);
  }
};

TEST_F(FilterEffort, RowFiltersSeekInBothDirections) {
  for (int row = 0; row < kCells; ++row) {
    Write({.row = fmt::format("{:04}", row), .changes = ManyPuts(1, kValueBytes), .durability = Durability::kAsync});
  }
  for (const bool reversed : {false, true}) {
    ExpectToSeek("PrefixFilter('100')", 10, reversed);
    ExpectToSeek("PrefixFilter('000') OR PrefixFilter('199') OR RowFilter(=, 'binary:1000')", 21, reversed);
    ExpectToSeek("KeyOnlyFilter() AND RowFilter(>=, 'binaryprefix:100') AND RowFilter(<, 'binary:1003')", 3, reversed);
    ExpectToSeek("SKIP RowFilter(=, 'regexstring:^100[12]')", 2, reversed);
    ExpectToSeek(R"({"type": "MultiRowRangeFilter", "ranges": [{"stopRow": "MDAwMg"}, {"startRow": "MTk5Ng"}]})", 5,
                 reversed);
    ExpectToSeek("PageFilter(7)", 7, reversed);
    ExpectToSeek("WHILE RowFilter(!=, 'regexstring:[45]$')", 4, reversed);
  }
  ExpectToSeek("InclusiveStopFilter('0002')", 3);
  ExpectToSeek("InclusiveStopFilter('1998')", 2, true);
  ExpectToSeek("WHILE KeyOnlyFilter() AND PrefixFilter('001')", 10);
}

TEST_F(FilterEffort, ColumnFiltersSeekInAWideRow) {
  Write("r", ManyPuts(kCells, kValueBytes));
  for (const bool reversed : {false, true}) {
    ExpectToSeek("ColumnPrefixFilter('00100')", 10, reversed);
    ExpectToSeek("MultipleColumnPrefixFilter('00000', '00199') OR QualifierFilter(=, 'binary:001000')", 21, reversed);
    ExpectToSeek("ValueFilter(!=, 'binary:') AND ColumnRangeFilter('001000', false, '001005', true)", 5, reversed);
    ExpectToSeek("ColumnValueFilter('f', '001000', !=, 'binary:')", 1, reversed);
    ExpectToSeek("FamilyFilter(=, 'binary:g')", 0, reversed);
    ExpectToSeek("FirstKeyOnlyFilter()", 1, reversed);
    ExpectToSeek("ColumnPrefixFilter('001') AND ColumnPaginationFilter(3, 2)", 3, reversed);
    ExpectToSeek("SingleColumnValueFilter('f', '001999', =, 'binary:')", 0, reversed);
    ExpectToSeek("DependentColumnFilter('f', '001999') AND ColumnCountGetFilter(2)", 2, reversed);
  }
}

TEST_F(FilterEffort, ALaboriousFilterOnFewBytesTakesTurns) {
  Write("r", ManyPuts(100, 1));
  std::string filter = "ValueFilter(=, 'binary:a')";
  for (int part = 1; part < 9000; ++part) filter += " OR ValueFilter(=, 'binary:no')";
  const Scan scan = ScanThrough(filter);
  EXPECT_EQ(QuickCount(scan), std::nullopt);
  EXPECT_EQ(Fetch(*Open(scan)).at(0).cells.size(), 1);

  const Get get{"r", std::make_shared<const Selection>(scan.selection)};
  ImpatientSink sink;
  EXPECT_EQ(FailureOf([&] { RunBlocking(engine().Read(table, std::span(&get, 1), sink)); }), Code::kUnavailable);
  EXPECT_EQ(Read(std::span(&get, 1)).at(0).cells.size(), 1);
}

TEST_F(FilterEffort, CellsLargerThanATurnAreGotThrough) {
  Write("r", ManyPuts(2, 9 * kMiB));
  const Scan scan = ScanThrough(
      "SingleColumnValueFilter('f', '000001', !=, 'substring:a') AND SKIP ValueFilter(!=, 'regexstring:a') AND "
      "KeyOnlyFilter() AND ColumnPaginationFilter(1, 1)");
  EXPECT_EQ(Fetch(*Open(scan)).at(0).cells.at(0).column.qualifier, "000001");
}

TEST_F(FilterEffort, TheTestsOfOneCellHaveACeiling) {
  Write("r", {Put("large", std::string(10 * kMiB, 'x')), Put("small", "x")});
  const auto failure_of = [&](std::string_view filter) {
    return FailureOf([&] { Fetch(*Open(ScanThrough(filter))); });
  };
  const std::string ordinary = "ValueFilter(=, 'regexstring:error.*code [0-9]{3}')";
  EXPECT_EQ(failure_of(ordinary), std::nullopt);
  EXPECT_EQ(failure_of(fmt::format("{0} OR {0} OR {0} OR {0}", ordinary)), Code::kTooLarge);
  EXPECT_EQ(failure_of("ValueFilter(=, 'regexstring:a[ab]{900}c')"), Code::kTooLarge);
  EXPECT_EQ(failure_of("SingleColumnValueFilter('f', 'large', =, 'regexstring:a[ab]{900}c')"), Code::kTooLarge);
  EXPECT_EQ(failure_of("SingleColumnValueFilter('f', 'small', !=, 'regexstring:a[ab]{900}c')"), std::nullopt);
}

TEST_F(FilterEffort, ADependentColumnHasALimitOnItsVersions) {
  std::vector<Change> puts;
  puts.reserve(kDependentVersionsMax + 1);
  for (Timestamp version = 0; version <= Timestamp{kDependentVersionsMax}; ++version) {
    puts.push_back(Put("q", "", version));
  }
  Write("r", std::move(puts));
  Scan scan = ScanThrough("DependentColumnFilter('f', 'q')");
  EXPECT_EQ(FailureOf([&] { Fetch(*Open(scan)); }), Code::kTooLarge);
  scan.selection.time_range.min = 1;
  EXPECT_EQ(Fetch(*Open(scan)).size(), 1);
}

}  // namespace
}  // namespace cellar::test
