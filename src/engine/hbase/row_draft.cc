#include "engine/hbase/row_draft.h"

#include <algorithm>

#include "engine/hbase/write_traits.h"

namespace cellar::hbase {

bool RowDraft::IsDeleted(const Column& column) const {
  return deleted_row_ || deleted_families_.contains(column.family) || deleted_columns_.contains(column);
}

std::optional<Version> RowDraft::NewestOf(const Column& column) const {
  const auto stored = stored_.find(column);
  const bool is_stored = stored != stored_.end() && !IsDeleted(column) && !lost_newest_.contains(column);
  const auto after = puts_.upper_bound({column, kEndOfTime});
  if (after != puts_.begin() && std::prev(after)->first.first == column) {
    const Change& put = std::prev(after)->second;
    const Timestamp least = is_stored ? stored->second.timestamp : 0;
    const Timestamp timestamp = put.timestamp.value_or(std::max(now_, least));
    if (timestamp >= least) return Version{timestamp, put.value, put.ttl_ms};
  }
  return is_stored ? std::optional(stored->second) : std::nullopt;
}

bool RowDraft::Holds(const Condition& condition) const {
  const std::optional<Version> newest = NewestOf(condition.column);
  return newest ? condition.Holds(newest->value) : condition.Holds(std::nullopt);
}

std::vector<Cell> RowDraft::Newest(const ColumnSet& columns) const {
  std::set<Column> wanted;
  const auto want_all = [&](auto matches) {
    for (const auto& [column, version] : stored_) {
      if (matches(column)) wanted.insert(column);
    }
    for (const auto& [key, put] : puts_) {
      if (matches(put.column)) wanted.insert(put.column);
    }
  };
  if (columns.families().empty()) want_all([](const Column& /*column*/) { return true; });
  for (const auto& entry : columns.families()) {
    if (entry.second.empty()) want_all([&entry](const Column& column) { return column.family == entry.first; });
    for (const std::string& qualifier : entry.second) wanted.insert(wanted.end(), {entry.first, qualifier});
  }
  std::vector<Cell> cells;
  for (const Column& column : wanted) {
    if (std::optional<Version> newest = NewestOf(column))
      cells.push_back({column, newest->timestamp, std::move(newest->value)});
  }
  return cells;
}

std::vector<Cell> RowDraft::Apply(std::span<const Change> changes) {
  std::map<Column, Cell> results;
  for (const Change& change : changes) {
    if (change.accumulates()) {
      results[change.column] = Accumulate(change);
    } else if (!change.is_delete()) {
      Put(change);
    } else if (change.kind == ChangeKind::kDeleteVersion && !change.timestamp) {
      DeleteNewest(change.column);
    } else {
      Delete(change);
    }
  }
  std::vector<Cell> cells;
  cells.reserve(results.size());
  for (auto& [column, cell] : results) cells.push_back(std::move(cell));
  return cells;
}

Cell RowDraft::Accumulate(const Change& change) {
  std::optional<Version> newest = NewestOf(change.column);
  Change put{ChangeKind::kPut, change.column, change.value, std::nullopt, change.ttl_ms};
  if (newest) {
    if (change.kind == ChangeKind::kIncrement) put.value = Incremented(change.column, newest->value, change.value);
    if (change.kind == ChangeKind::kAppend) put.value = std::move(newest->value) + change.value;
    if (!put.ttl_ms) put.ttl_ms = newest->ttl_ms;
  }
  ValidateValueSize(change.column, put.value.size());
  Cell cell{change.column, newest ? std::max(now_, newest->timestamp) : now_, put.value};
  Put(std::move(put));
  return cell;
}

void RowDraft::Put(Change change) {
  if (change.timestamp && *change.timestamp <= now_ && IsDeleted(change.column)) return;
  std::pair key(change.column, change.timestamp.value_or(kEndOfTime));
  puts_.insert_or_assign(std::move(key), std::move(change));
}

void RowDraft::Delete(const Change& change) {
  deletes_.push_back(change);
  // HBase itself applies one that names a timestamp to the puts.
  if (change.timestamp) return;
  if (change.kind == ChangeKind::kDeleteColumn) deleted_columns_.insert(change.column);
  if (change.kind == ChangeKind::kDeleteFamily) deleted_families_.insert(change.column.family);
  deleted_row_ |= change.kind == ChangeKind::kDeleteRow;
  auto put = change.kind == ChangeKind::kDeleteRow ? puts_.begin() : puts_.lower_bound({change.column, 0});
  while (put != puts_.end() && Reaches(change, put->second.column)) {
    put = put->second.timestamp.value_or(now_) <= now_ ? puts_.erase(put) : std::next(put);
  }
}

void RowDraft::DeleteNewest(const Column& column) {
  const std::optional<Version> newest = NewestOf(column);
  if (!newest) {
    // The version beneath a deleted one has not been read. HBase finds it, if the same write has it find the first.
    if (lost_newest_.contains(column)) deletes_.push_back({ChangeKind::kDeleteVersion, column});
    return;
  }
  const bool was_put = puts_.erase({column, kEndOfTime}) != 0 || puts_.erase({column, newest->timestamp}) != 0;
  const auto stored = stored_.find(column);
  if (stored == stored_.end() || (was_put && stored->second.timestamp != newest->timestamp)) return;
  lost_newest_.insert(column);
  deletes_.push_back({ChangeKind::kDeleteVersion, column});
}

}  // namespace cellar::hbase
