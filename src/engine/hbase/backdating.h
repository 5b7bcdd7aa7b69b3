#pragma once

#include "engine/hbase/guard.h"
#include "engine/hbase/pending_write.h"

namespace cellar::hbase {

// HBase dates a delete by its clock, and so hides every put of the same millisecond: one in the same write, or one from
// a client that has just seen the column go. A backdated delete has the time of the latest cell that it is to remove,
// and is sent once the server's clock has passed that.
struct Backdating {
  // Absent if there is nothing to remove.
  std::optional<Timestamp> deleted_at;
  // The latest time of any cell that goes, apart from a newest version that is dated in the future.
  Timestamp removes_until = 0;
  // Set if that is in the future, because the condition tested a cell there.
  std::optional<Timestamp> put_at;
  // Another write has removed the cell that the condition found, so the draft is out of date.
  bool is_overtaken = false;
};

bool NeedsBackdating(const RowDraft& draft, const RowWrite& write);

// Reads the timestamps that the deletes may reach, and waits. With `is_strict`, the guard then also expects no others.
Task<Backdating> Backdate(const WriteGroup& group, const RowDraft& draft, const StoredCells& stored, Guard& guard,
                          bool is_strict);

}  // namespace cellar::hbase
