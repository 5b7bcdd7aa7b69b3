#pragma once

#include "model/filter/candidate_cells.h"
#include "model/filter/stage.h"

namespace cellar::filters {

// Moves over a row's candidates on behalf of stages, and pays for their work. Peek() and the charges can throw as
// those of CandidateCells do.
class RowWalk {
 public:
  RowWalk(CandidateCells& cells, bool seeks) : cells_(cells), seeks_(seeks) {}

  // The cells are at the start of another row.
  void BeginRow() { moved_ = ended_ = false; }
  void Rewind();

  // Null at the end of the row.
  const Candidate* Peek() {
    const CellView* cell = ended_ ? nullptr : cells_.Peek();
    if (!cell) return nullptr;
    candidate_ = {*cell, cells_.column_number()};
    return &candidate_;
  }
  // What Peek() last returned.
  [[nodiscard]] const Candidate& current() const { return candidate_; }

  // Passes the current cell and, if seeking is on, the gap after it. One that ends the row then needs no cell.
  void Pass(const Gap& gap);

  void ChargeForKey(const Cost& cost, std::string_view key) {
    FilterLimits::CheckTestCost(cost.per_key_byte * key.size());
    cells_.Charge(cost.fixed + (cost.per_key_byte * key.size()));
  }
  void ChargeForCell(const Cost& cost) {
    FilterLimits::CheckTestCost(cost.per_qualifier_byte * candidate_.qualifier.size());
    cells_.Charge(cost.fixed + (cost.per_qualifier_byte * candidate_.qualifier.size()) +
                  (cost.per_value_byte * candidate_.value.size()));
  }

  [[nodiscard]] bool seeks() const { return seeks_; }

 private:
  CandidateCells& cells_;
  bool seeks_;
  Candidate candidate_;
  bool moved_ = false;
  bool ended_ = false;
};

// What lies between a cell and a column. It is kRow once the cell is past the column, and kNone only within it.
Gap GapToColumn(const CellView& cell, const Column& column);

inline bool IsIn(const CellView& cell, const Column& column) {
  return cell.qualifier == column.qualifier && cell.family == column.family;
}

}  // namespace cellar::filters
