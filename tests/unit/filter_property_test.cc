// Random filters give the answers of a model that holds whole rows, however they seek and are interrupted.

#include <gtest/gtest.h>

#include <algorithm>

#include "model/filter/filtered_cells.h"
#include "model/filter/rows_to_visit.h"
#include "support/filter_model.h"
#include "support/test_engine.h"

namespace cellar::test {
namespace {

std::vector<Piece> InOrder(std::vector<Piece> rows, bool reversed) {
  if (reversed) std::ranges::reverse(rows);
  return rows;
}

struct Interruption : std::exception {};

// A row in memory, which interrupts its reader at random.
class FitfulCells final : public CandidateCells {
 public:
  explicit FitfulCells(FilterWorkload& random) : random_(random) {}

  void Open(const std::vector<Cell>& cells) {
    cells_ = &cells;
    Rewind();
  }

  const CellView* Peek() override {
    MaybeInterrupt();
    if (next_ == cells_->end()) return nullptr;
    view_ = next_->view();
    return &view_;
  }

  [[nodiscard]] int64_t column_number() const override {
    return std::ranges::find(*cells_, next_->column, &Cell::column) - cells_->begin();
  }

  void Pop() override { ++next_; }
  void SkipColumn() override { SkipTo(next_->column.qualifier + '\0'); }
  void SkipFamily() override { Seek({next_->column.family + '\0', ""}); }
  void SkipTo(std::string_view qualifier) override { Seek({next_->column.family, std::string(qualifier)}); }
  void Rewind() override { next_ = cells_->begin(); }
  void Charge(size_t /*bytes*/) override { MaybeInterrupt(); }

 private:
  void Seek(const Column& column) { next_ = std::ranges::lower_bound(*cells_, column, {}, &Cell::column); }

  void MaybeInterrupt() {
    if (!random_.OneIn(10)) return;
    view_ = {};
    throw Interruption();
  }

  FilterWorkload& random_;
  const std::vector<Cell>* cells_ = nullptr;
  std::vector<Cell>::const_iterator next_;
  CellView view_;
};

const CellView* PeekUntilAnswered(FilteredCells& cells) {
  try {
    return cells.Peek();
  } catch (const Interruption&) {
    return PeekUntilAnswered(cells);
  }
}

std::vector<Piece> FilterFitfully(const std::vector<Piece>& rows, const Filter& filter, bool reversed, bool seeks,
                                  FilterWorkload& random) {
  FitfulCells candidates(random);
  FilteredCells filtered(filter, candidates, reversed, seeks);
  const KeySet keys = seeks ? RowsToVisit(filter, reversed) : KeySet::All();
  PieceSink sink;
  for (const Piece& row : rows) {
    const KeyRange* range = keys.Find(row.row);
    if (filtered.finished() || !range || !Contains(*range, row.row)) continue;
    candidates.Open(row.cells);
    filtered.BeginRow(row.row);
    if (PeekUntilAnswered(filtered)) sink.BeginRow(row.row);
    for (; const CellView* cell = PeekUntilAnswered(filtered); filtered.Pop()) sink.AddCell(*cell);
  }
  return std::move(sink.pieces);
}

TEST(FilterProperty, InterruptionsAndSeekingChangeNothing) {
  for (uint64_t seed = 0; seed < 5000; ++seed) {
    FilterWorkload random(seed);
    const bool reversed = random.OneIn(2);
    const std::vector<Piece> rows = InOrder(random.SomeRows(6, 12, 0), reversed);
    const Filter filter = random.SomeFilter(false, 1 + random.Below(4));
    const std::vector<Piece> expected = FilterWholeRows(rows, filter, reversed, kUnlimited);
    for (const bool seeks : {false, true}) {
      ASSERT_TRUE(FilterFitfully(rows, filter, reversed, seeks, random) == expected)
          << "seed " << seed << ", seeks " << seeks;
    }
  }
}

class FilteredTable : public testing::TestWithParam<uint64_t>, public TestEngine {
 public:
  FilteredTable() {
    // The family added later sorts first, and is stored last.
    const Retention retention{.max_versions = 4};
    CreateFamilies({FamilyWith("g", retention), FamilyWith("h", retention)});
    Alter({FamilyWith("f", retention), FamilyWith("g", retention), FamilyWith("h", retention)});
    // Rows of up to dozens of pages, and a table that takes more than a quick turn to read a few times over.
    for (const Piece& row : random.SomeRows(14, 120, 4000)) {
      std::vector<Change> puts;
      puts.reserve(row.cells.size());
      for (const Cell& cell : row.cells) puts.push_back({ChangeKind::kPut, cell.column, cell.value, cell.timestamp});
      Write(row.row, std::move(puts));
    }
  }

  Scan SomeScan() {
    Scan scan;
    scan.reversed = random.OneIn(2);
    if (random.OneIn(4)) scan.range = {random.SomeKey(), random.SomeKey()};
    for (int left = random.OneIn(4) ? 12 : 0; left > 0; --left) {
      scan.selection.columns.Add(random.SomeFamily(), random.SomeKey());
    }
    if (random.OneIn(4)) scan.selection.time_range = {random.Below(2), 3};
    scan.selection.max_versions = kUnlimited;
    return scan;
  }

  // A few pieces at a time, joined into whole rows.
  std::vector<Piece> Rows(const Scan& scan) {
    const std::unique_ptr<Scanner> scanner = Open(scan);
    std::vector<Piece> rows;
    bool continued = false;
    for (std::vector<Piece> batch; !(batch = Fetch(*scanner, 1 + random.Below(5))).empty();) {
      for (const Piece& piece : batch) {
        if (!std::exchange(continued, piece.more)) rows.push_back({piece.row});
        rows.back().cells.insert(rows.back().cells.end(), piece.cells.begin(), piece.cells.end());
      }
    }
    return rows;
  }

  FilterWorkload random{GetParam()};
};

TEST_P(FilteredTable, ScansAndGetsFollowTheModelWithSeekingOnAndOff) {
  for (int round = 0; round < 200; ++round) {
    SCOPED_TRACE(round);
    Scan scan = SomeScan();
    const std::vector<Piece> candidates = Rows(scan);
    Selection& selection = scan.selection;
    selection.filter = std::make_shared<const Filter>(random.SomeFilter(false, random.Below(4)));
    selection.max_versions = 1 + random.Below(3);
    if (!NeedsWholeRows(*selection.filter) && random.OneIn(2)) scan.piece_cells = 1 + random.Below(20);
    const std::vector<Piece> expected =
        FilterWholeRows(candidates, *selection.filter, scan.reversed, selection.max_versions);
    for (const bool seeks : {false, true}) {
      selection.filter_seeks = seeks;
      ASSERT_TRUE(Rows(scan) == expected) << "seeks " << seeks;
      if (candidates.empty()) continue;
      const Piece& row = candidates[random.Below(std::ssize(candidates))];
      std::vector<Piece> alone = FilterWholeRows({row}, *selection.filter, false, selection.max_versions);
      alone.resize(1);
      const Get get{row.row, std::make_shared<const Selection>(selection)};
      ASSERT_TRUE(Read(std::span(&get, 1)) == alone) << "seeks " << seeks;
    }
  }
}

TEST_P(FilteredTable, RowLocalFiltersKeepTheSameRowsInBothDirections) {
  for (int round = 0; round < 100; ++round) {
    Scan scan = SomeScan();
    scan.selection.filter = std::make_shared<const Filter>(random.SomeFilter(true));
    const std::vector<Piece> rows = Rows(scan);
    scan.reversed = !scan.reversed;
    ASSERT_TRUE(InOrder(Rows(scan), true) == rows) << "round " << round;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, FilteredTable, testing::Range<uint64_t>(0, 4));

}  // namespace
}  // namespace cellar::test
