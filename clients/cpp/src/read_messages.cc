#include "read_messages.h"

#include <algorithm>

#include "cellar/errors.h"
#include "cellar/values.h"

namespace cellar {
namespace internal {
namespace {

// The options that a get and a scan share.
void ChooseCells(auto& message, const auto& options) {
  for (const std::string& family : options.families) message.columns.push_back(FamilyMessage(family));
  for (const Column& column : options.columns) {
    // HBase would let the column replace its family.
    if (std::ranges::count(options.families, column.family) == 0) message.columns.push_back(ColumnMessage(column));
  }
  message.__isset.columns = !message.columns.empty();
  if (options.max_versions) {
    if (*options.max_versions < 1) throw Refused("max_versions must be at least 1");
    message.__set_maxVersions(*options.max_versions);
  }
  if (options.time_range) {
    wire::TTimeRange range;
    range.minStamp = options.time_range->start;
    range.maxStamp = options.time_range->end;
    message.__set_timeRange(range);
  }
  if (options.filter) message.__set_filterString(*options.filter);
}

}  // namespace

wire::TColumn FamilyMessage(const std::string& family) {
  wire::TColumn message;
  message.family = family;
  return message;
}

wire::TColumn ColumnMessage(const Column& column) {
  wire::TColumn message = FamilyMessage(column.family);
  message.__set_qualifier(column.qualifier);
  return message;
}

wire::TGet GetMessage(const std::string& row, const GetOptions& options) {
  wire::TGet message;
  message.row = row;
  ChooseCells(message, options);
  return message;
}

wire::TScan ScanMessage(const ScanOptions& options) {
  wire::TScan message;
  ChooseCells(message, options);
  if (options.reversed) message.__set_reversed(true);
  if (options.with_ttls) message.__set_attributes({{"cellar.lifetimes", ""}});
  message.__set_caching(options.batch_rows);
  return message;
}

Cell CellOf(wire::TColumnValue&& message) {
  constexpr std::string_view kTtlTag("\0\x09\x08", 3);
  Cell cell{{std::move(message.family), std::move(message.qualifier)}, std::move(message.value), message.timestamp};
  if (message.tags.starts_with(kTtlTag)) cell.ttl.emplace(DecodeInt64Value(message.tags.substr(kTtlTag.size(), 8)));
  return cell;
}

Row RowOf(std::string key, wire::TResult&& result) {
  Row row{std::move(key), {}};
  row.cells.reserve(result.columnValues.size());
  for (wire::TColumnValue& cell : result.columnValues) row.cells.push_back(CellOf(std::move(cell)));
  return row;
}

}  // namespace internal

std::optional<std::string> Row::Value(const Column& column) const {
  const auto cell = std::ranges::find(cells, column, &Cell::column);
  return cell == cells.end() ? std::nullopt : std::optional(cell->value);
}

std::string client::QuoteForFilter(std::string_view bytes) {
  std::string quoted = "'";
  for (const char byte : bytes) quoted.append(byte == '\'' ? 2 : 1, byte);
  return quoted + "'";
}

}  // namespace cellar
