#pragma once

#include <absl/container/inlined_vector.h>

#include "engine/embedded/retention.h"
#include "engine/embedded/row_cursor.h"
#include "engine/embedded/table.h"
#include "model/filter/candidate_cells.h"
#include "model/read.h"

namespace cellar::embedded {

// The versions of a row that its families hold and that lie in a selection's columns and time range, in the order
// that clients see. Like the cursor under it, it can pause at any Peek(). It borrows all that it is given.
class LiveCells final : public CandidateCells {
 public:
  // Throws kFamilyNotFound.
  LiveCells(const Table& table, const Selection& selection, RowCursor& cursor, Timestamp now);

  // Begins the row that the cursor has just opened.
  void Start();

  const CellView* Peek() override { return has_cell_ ? &cell_ : Find(); }
  void Pop() override;
  void SkipColumn() override;
  void SkipFamily() override;
  void SkipTo(std::string_view qualifier) override;
  void Rewind() override;
  // Does nothing outside a turn.
  void Charge(size_t bytes) override;

  // These differ between two cells of a row exactly when the columns, or the families, do.
  [[nodiscard]] int64_t column_number() const override { return column_number_; }
  [[nodiscard]] size_t family_number() const { return family_number_; }
  [[nodiscard]] size_t place_bytes() const { return column_.qualifier().capacity(); }

  void BeginTurn(Effort& effort);
  // The cursor is about to be detached.
  void EndTurn();

 private:
  struct Wanted {
    const Family* family;
    const ColumnSet::Qualifiers* qualifiers;  // Null for all.
    TimeRange time_range;
  };

  const CellView* Find();
  void EnterFamily();
  bool EnterColumn(const StoredCell& cell);
  void SkipToQualifier(ColumnSet::Qualifiers::const_iterator qualifier);
  [[nodiscard]] const Wanted& wanted() const { return wanted_[family_number_]; }

  absl::InlinedVector<Wanted, 4> wanted_;
  RowCursor& cursor_;
  Timestamp now_;
  Effort* effort_ = nullptr;
  bool charged_in_turn_ = false;

  size_t family_number_ = 0;
  ColumnTracker column_;
  int64_t column_number_ = 0;
  int64_t newer_versions_ = 0;
  CellView cell_;
  bool has_cell_ = false;
};

}  // namespace cellar::embedded
