#pragma once

#include <map>
#include <optional>
#include <span>

#include "engine/embedded/future_deletes.h"
#include "engine/embedded/row_editor.h"
#include "engine/embedded/table.h"
#include "model/read.h"
#include "model/write.h"

namespace cellar::embedded {

// Carries out one write on one row by the rules of docs/data-model.md. The caller holds the row's lock. Nothing is
// stored before WriteTo(), and after any exception the writer must be discarded. It borrows all that it is given.
class RowWriter {
 public:
  RowWriter(const RowEditor::Means& means, FutureDeletes& future_deletes, const Table& table, std::string_view row,
            Timestamp now);

  bool Holds(const Condition& condition);
  std::vector<Cell> ReadNewest(const ColumnSet& columns);
  void Apply(std::span<const Change> changes);

  // What the increments and appends left, in column order.
  std::vector<Cell> TakeResults();
  void WriteTo(PageBatch& batch);

 private:
  using Verdict = RowEditor::Verdict;
  using Visitor = absl::FunctionRef<Verdict(StoredCell&)>;

  void VisitRetained(const Family& family, const Position& from, const Position& to, Visitor visit);
  void VisitColumn(const Family& family, std::string_view qualifier, Visitor visit);
  void VisitFamily(const Family& family, Visitor visit);
  void VisitNewest(const Family& family, std::string_view qualifier, absl::FunctionRef<void(const StoredCell&)> visit);
  int64_t EraseExpired(const Family& family, std::string_view qualifier);

  Timestamp Put(const Family& family, StoredCell cell);
  void Accumulate(const Family& family, const Change& change);
  void CountDeleteSteps(size_t steps);
  void DeleteVersion(const Family& family, const Change& change);
  void DeleteFamilyVersion(const Family& family, Timestamp timestamp);
  void DeleteUpTo(const Family& family, ChangeKind kind, const Change& change);
  void Remember(ChangeKind kind, const Position& deleted, bool named, const Retention& retention);
  std::optional<Timestamp> CoveringDelete(const StoredCell& cell);
  RowEditor& markers();

  RowEditor::Means means_;
  FutureDeletes& future_deletes_;
  const Table& table_;
  std::string_view row_;
  Timestamp now_;
  // What changes without a timestamp take as the present: `now_`, unless the condition tested a later cell.
  Timestamp present_;
  RowEditor cells_;
  std::optional<RowEditor> markers_;
  std::map<Column, Cell> results_;
  size_t delete_steps_ = 0;
};

}  // namespace cellar::embedded
