#pragma once

#include <string>
#include <string_view>

#include "model/filter/row_walk.h"

namespace cellar {

struct Filter;

// One get or scan through a filter: the cells that it keeps, row after row. It holds no cells, so a filter that
// judges whole rows makes more than one pass. It borrows the filter and the candidates.
class FilteredCells {
 public:
  // Without `seeks`, it reads every candidate.
  FilteredCells(const Filter& filter, CandidateCells& candidates, bool reversed, bool seeks);

  // The candidates are at the start of this row, which follows the last in the scan's direction. It borrows the key.
  void BeginRow(std::string_view key);

  // Null at the end of the row. If the candidates interrupt it, call it again. Can throw kTooLarge.
  const CellView* Peek();
  // These pass the cell from Peek(). The last two also pass the rest of its column or family, unless the filter has to
  // see those cells; then the caller is shown the ones that it keeps.
  void Pop() { Pass(filters::Reach::kNone); }
  void SkipColumn() { Pass(filters::Reach::kColumn); }
  void SkipFamily() { Pass(filters::Reach::kFamily); }

  // Whether it is known that no later row will have any cell kept.
  [[nodiscard]] bool finished() const { return finished_; }

  // About the most that it will charge for a row whose key and cells take this many bytes.
  [[nodiscard]] size_t EstimatedCost(size_t row_bytes) const;

 private:
  enum class Progress : uint8_t { kNotStarted, kPreparing, kReading };

  void Prepare();
  bool DropsRow();
  void Pass(filters::Reach unwanted);
  void PassGap(const filters::Gap& gap);
  const CellView* Shown(const CellView& cell);

  filters::Cost cost_;
  filters::StagePointer root_;
  bool has_memory_;
  filters::RowWalk walk_;

  std::string_view key_;
  Progress progress_ = Progress::kNotStarted;
  int64_t rows_returned_ = 0;
  bool row_returned_ = false;
  bool finished_ = false;

  // Other than kDrop while the walk is at a kept cell, which must not be offered twice.
  filters::Verdict verdict_ = filters::Verdict::kDrop;
  CellView changed_cell_;
  std::string changed_value_;
};

}  // namespace cellar
