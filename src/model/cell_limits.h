#pragma once

#include <utility>

#include "model/read.h"

namespace cellar {

// Applies a selection's number of versions, and its offset and limit in each family, to the cells that its filter
// keeps. `Cells` is a CandidateCells or a FilteredCells. It borrows the selection.
class CellLimits {
 public:
  explicit CellLimits(const Selection& selection) : selection_(selection) {}

  void BeginRow() {
    family_number_ = 0;
    family_cells_ = 0;
  }

  // Null at the end of the row. `place` numbers the column and the family of the cell that `cells` is at; no two rows
  // may share a column's number.
  template <typename Cells, typename Place>
  const CellView* Peek(Cells& cells, const Place& place) {
    while (const CellView* cell = cells.Peek()) {
      if (std::exchange(column_number_, place.column_number()) != place.column_number()) column_versions_ = 0;
      if (std::exchange(family_number_, place.family_number()) != place.family_number()) family_cells_ = 0;
      if (column_versions_ == selection_.max_versions) {
        // The filter had to see the rest of the column.
        cells.SkipColumn();
      } else if (family_cells_ < selection_.family_offset) {
        Pop(cells);
      } else if (family_cells_ - selection_.family_offset >= selection_.family_limit) {
        cells.SkipFamily();
      } else {
        return cell;
      }
    }
    return nullptr;
  }

  template <typename Cells>
  void Pop(Cells& cells) {
    ++family_cells_;
    if (++column_versions_ == selection_.max_versions) {
      cells.SkipColumn();
    } else {
      cells.Pop();
    }
  }

 private:
  const Selection& selection_;
  int64_t column_number_ = 0;
  int64_t column_versions_ = 0;
  size_t family_number_ = 0;
  int64_t family_cells_ = 0;
};

}  // namespace cellar
