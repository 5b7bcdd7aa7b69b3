#pragma once

#include <set>

#include "engine/hbase/action.h"
#include "engine/hbase/row_draft.h"
#include "model/filter/filter.h"

namespace cellar::hbase {

// The condition under which a write that the gateway has worked out may be applied: that what it read is unchanged.
//
// HBase stamps the puts of a conditional write no earlier than the first cell that its condition finds. A guard has it
// find the latest of the cells that were read, so that the puts replace them whatever the clocks say.
class Guard {
 public:
  // The column holds this version, or if it is null none. It borrows the version.
  void Expect(const Column& column, const Version* version);
  // The cells that `scope` keeps have no timestamp, from oldest() on, but these. The scope has the expected columns.
  // HBase's condition has to find a cell: latest_column()'s, or if there is none, that of `witness`.
  void ExpectOnly(Filter scope, const std::set<Timestamp>& timestamps, Column witness);

  // These two are of the columns that have a version. Null and 0 if there are none.
  [[nodiscard]] const Column* latest_column() const;
  [[nodiscard]] Timestamp oldest() const;
  [[nodiscard]] std::vector<Column> columns() const;
  // HBase cannot test several columns of a row that may have no cell.
  [[nodiscard]] bool is_testable() const { return expected_.size() <= 1 || latest_column(); }

  void WriteTo(Action& action) const;

 private:
  std::map<Column, const Version*> expected_;
  std::optional<Filter> scope_;
  std::vector<Timestamp> timestamps_;
  Column witness_;
};

// Keeps at least those columns, or if there are none every column, but never the records of tokens. It lets the server
// seek, where a condition would otherwise read the whole row.
Filter ScopeOf(const std::vector<Column>& columns);

}  // namespace cellar::hbase
