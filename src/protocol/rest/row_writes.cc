#include "protocol/rest/row_writes.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "base/bytes.h"
#include "base/scalars.h"
#include "model/column_name.h"

namespace cellar::rest {
namespace {

void FillFromPath(GivenRow& row, const RowPath& path) {
  if (!row.key) row.key = OneKey(path);
  if (row.cells.empty()) throw Error(Code::kInvalidArgument, "row {} has no cells", Quoted(*row.key));
  auto path_column = path.columns.begin();
  for (GivenCell& cell : row.cells) {
    if (!cell.timestamp) cell.timestamp = path.end_time;
    if (cell.timestamp) cell.timestamp = NamedTimestamp(*cell.timestamp);
    if (cell.column) continue;
    if (path_column == path.columns.end()) {
      throw Error(Code::kInvalidArgument, "a cell of row {} has no column, in the body or the path", Quoted(*row.key));
    }
    cell.column = *path_column++;
  }
}

Change ChangeOf(ChangeKind kind, GivenCell& cell) {
  return {kind, OneColumn(*cell.column), std::move(cell.value).value_or("")};
}

Change PutOf(GivenCell& cell) {
  Change put = ChangeOf(ChangeKind::kPut, cell);
  put.timestamp = cell.timestamp;
  return put;
}

Change IncrementOf(GivenCell& cell) {
  Change increment = ChangeOf(ChangeKind::kIncrement, cell);
  increment.value = BigEndian(ParseNumber("an increment's amount", increment.value));
  return increment;
}

Change DeleteOf(std::string_view column, ChangeKind of_family, ChangeKind of_column, std::optional<Timestamp> time) {
  return {ColumnName(column).qualifier ? of_column : of_family, ColumnOrEmptyQualifier(column), {}, time};
}

Change ChangeOf(Check check, GivenCell& cell) {
  switch (check) {
    case Check::kDelete:
      return DeleteOf(*cell.column, ChangeKind::kDeleteFamily, ChangeKind::kDeleteVersion, cell.timestamp);
    case Check::kIncrement:
      return IncrementOf(cell);
    case Check::kAppend:
      return ChangeOf(ChangeKind::kAppend, cell);
    default:
      return PutOf(cell);
  }
}

// The last cell is the one to compare with.
Condition TakeCondition(GivenRow& row, Check check) {
  GivenCell expected = std::move(row.cells.back());
  row.cells.pop_back();
  Column column = OneColumn(*expected.column);
  if (check == Check::kPut) {
    if (!expected.value || column.qualifier.empty() ||
        std::ranges::find(row.cells, expected.column, &GivenCell::column) == row.cells.end()) {
      throw Error(Code::kInvalidArgument,
                  "check=put takes the cells to write and then the expected one, which needs a value (empty for "
                  "absent), a qualifier, and a column that is among those written");
    }
  }
  return {std::move(column), CompareOp::kEqual, std::move(expected.value).value_or("")};
}

RowWrite WriteOf(GivenRow& row, const RowPath& path, Check check) {
  RowWrite write{std::move(*row.key)};
  if (check == Check::kPut || check == Check::kDelete) write.condition = TakeCondition(row, check);
  write.changes.reserve(row.cells.size());
  for (GivenCell& cell : row.cells) write.changes.push_back(ChangeOf(check, cell));
  // A check=delete of only the expected cell.
  if (write.changes.empty()) {
    write.changes.push_back(
        {ChangeKind::kDeleteColumn, write.condition->column, {}, NamedTimestamp(path.end_time.value_or(kEndOfTime))});
  }
  row.cells = std::vector<GivenCell>();
  return write;
}

}  // namespace

std::string OneKey(const RowPath& path) {
  if (path.range) throw Error(Code::kInvalidArgument, "a write needs one row key; in a key, ',' is %2C and '*' is %2A");
  return path.key;
}

Check ParseCheck(std::string_view text) {
  constexpr std::array<std::string_view, 5> kNames = {"", "put", "delete", "increment", "append"};
  const auto* name = std::ranges::find(kNames, absl::AsciiStrToLower({text.data(), text.size()}));
  if (name == kNames.end()) {
    throw Error(Code::kInvalidArgument, "check is {}; it must be put, delete, increment or append", Quoted(text));
  }
  return static_cast<Check>(name - kNames.begin());
}

std::vector<RowWrite> WritesOf(std::vector<GivenRow> rows, RowPath path, Check check) {
  if (check != Check::kNone && rows.size() != 1) {
    throw Error(Code::kInvalidArgument, "a write with a check takes one row, not {}", rows.size());
  }
  if (path.start_time) throw Error(Code::kInvalidArgument, "a write takes one timestamp, not a range");
  std::ranges::sort(path.columns);
  std::vector<RowWrite> writes;
  writes.reserve(rows.size());
  for (GivenRow& row : rows) {
    FillFromPath(row, path);
    writes.push_back(WriteOf(row, path, check));
  }
  return writes;
}

RowWrite DeleteOf(const RowPath& path) {
  RowWrite write{OneKey(path)};
  std::optional<Timestamp> time = NamedTimestamp(path.end_time.value_or(kEndOfTime));
  bool one_version = false;
  // A delete covers everything up to a timestamp, or one timestamp of a column or family. No other range is exact.
  if (path.start_time) {
    const Timestamp start = *path.start_time;
    const Timestamp end = *path.end_time;
    const bool is_range = start >= 0 && start <= end;
    if (is_range && start == end) return write;
    one_version = is_range && start > 0 && end - start == 1 && !path.columns.empty();
    if (!one_version && !(is_range && start == 0)) {
      throw Error(Code::kInvalidArgument,
                  "cannot delete exactly the times from {} to {}; start at 0, or name columns and one millisecond",
                  start, end);
    }
    if (time || one_version) time = end - 1;
  }
  for (const std::string& column : path.columns) {
    write.changes.push_back(one_version
                                ? DeleteOf(column, ChangeKind::kDeleteFamilyVersion, ChangeKind::kDeleteVersion, time)
                                : DeleteOf(column, ChangeKind::kDeleteFamily, ChangeKind::kDeleteColumn, time));
  }
  if (path.columns.empty()) write.changes.push_back({ChangeKind::kDeleteRow, {}, {}, time});
  return write;
}

}  // namespace cellar::rest
