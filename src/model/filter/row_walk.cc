#include "model/filter/row_walk.h"

#include <utility>

namespace cellar::filters {

void RowWalk::Rewind() {
  ended_ = false;
  if (std::exchange(moved_, false)) cells_.Rewind();
}

void RowWalk::Pass(const Gap& gap) {
  const Reach reach = seeks_ ? gap.reach : Reach::kNone;
  moved_ = moved_ || reach < Reach::kRow;
  switch (reach) {
    case Reach::kNone:
      return cells_.Pop();
    case Reach::kColumn:
      return cells_.SkipColumn();
    case Reach::kUpToQualifier:
      return cells_.SkipTo(gap.qualifier);
    case Reach::kFamily:
      return cells_.SkipFamily();
    case Reach::kRow:
    case Reach::kScan:
      ended_ = true;
  }
}

Gap GapToColumn(const CellView& cell, const Column& column) {
  if (cell.family != column.family) return {cell.family < column.family ? Reach::kFamily : Reach::kRow};
  if (cell.qualifier < column.qualifier) return {Reach::kUpToQualifier, column.qualifier};
  return {cell.qualifier == column.qualifier ? Reach::kNone : Reach::kRow};
}

}  // namespace cellar::filters
