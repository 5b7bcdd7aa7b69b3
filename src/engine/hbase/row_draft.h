#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "model/write.h"

namespace cellar::hbase {

struct Version {
  Timestamp timestamp = 0;
  std::string value;
  std::optional<int64_t> ttl_ms{};
};
// The newest version of each column that was read and has one.
using StoredCells = std::map<Column, Version>;

// A row as writes change it in the gateway, with the model's meaning. The outcome is a set of deletes that come first,
// and a set of puts that follow them all. It borrows the stored cells.
class RowDraft {
 public:
  RowDraft(const StoredCells& stored, Timestamp now) : stored_(stored), now_(now) {}

  // The columns must be among those that were read.
  [[nodiscard]] bool Holds(const Condition& condition) const;
  [[nodiscard]] std::vector<Cell> Newest(const ColumnSet& columns) const;

  // Returns what the increments and appends left. After a failure the draft is of no use.
  std::vector<Cell> Apply(std::span<const Change> changes);

  [[nodiscard]] bool empty() const { return deletes_.empty() && puts_.empty(); }
  [[nodiscard]] const std::vector<Change>& deletes() const { return deletes_; }
  // By column and timestamp, where one that is left to the server counts as the latest.
  using Puts = std::map<std::pair<Column, Timestamp>, Change>;
  [[nodiscard]] const Puts& puts() const { return puts_; }

  // Whether a delete that names no timestamp reaches the column.
  [[nodiscard]] bool IsDeleted(const Column& column) const;

 private:
  [[nodiscard]] std::optional<Version> NewestOf(const Column& column) const;
  Cell Accumulate(const Change& change);
  void Put(Change change);
  void Delete(const Change& change);
  void DeleteNewest(const Column& column);

  const StoredCells& stored_;
  Timestamp now_;
  Puts puts_;
  std::vector<Change> deletes_;
  // What the deletes that name no timestamp have reached.
  std::set<Column> deleted_columns_;
  std::set<std::string> deleted_families_;
  bool deleted_row_ = false;
  std::set<Column> lost_newest_;
};

}  // namespace cellar::hbase
