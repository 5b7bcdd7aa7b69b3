#pragma once

#include <optional>

#include "engine/hbase/pending_write.h"
#include "engine/hbase/row_draft.h"

namespace cellar::hbase {

// What a group's writes would do to a row that has been read, and what each would answer. It does no I/O.
struct Rehearsal {
  // `hidden` has the cells of the token family.
  static Rehearsal Of(const WriteGroup& group, const StoredCells& stored, const StoredCells& hidden, Timestamp now);

  RowDraft draft;
  std::vector<WriteResult> results{};
  // Puts of the records of the tokens that were new.
  std::map<Column, Change> records{};
};

// Adds the columns on which the write's effect or answer depends. False if that is the whole row.
bool AddColumnsRead(const RowWrite& write, ColumnSet& columns);

}  // namespace cellar::hbase
