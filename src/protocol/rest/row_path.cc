#include "protocol/rest/row_path.h"

#include <algorithm>

#include "base/error.h"
#include "base/scalars.h"
#include "model/column_name.h"
#include "net/http_target.h"

namespace cellar::rest {
namespace {

std::string Decode(std::string_view what, std::string_view text, KeyEncoding encoding) {
  std::string decoded = net::PercentDecode(text);
  if (encoding == KeyEncoding::kBase64) return ParseUrlBase64(what, std::move(decoded));
  return decoded;
}

void ParseRows(std::string_view segment, KeyEncoding encoding, RowPath& path) {
  const auto key_of = [encoding](std::string_view text) { return Decode("the row key", text, encoding); };
  const size_t comma = segment.find(',');
  if (comma != segment.rfind(',')) {
    throw Error(Code::kInvalidArgument, "row range {} has several commas; one in a key is %2C", Quoted(segment));
  }
  if (segment.ends_with('*')) {
    path.range = KeyRange::OfPrefix(key_of(segment.substr(0, segment.size() - 1)));
  } else if (comma != std::string_view::npos) {
    path.range = KeyRange::OfScan(key_of(segment.substr(0, comma)), key_of(segment.substr(comma + 1)), false);
  } else {
    path.key = key_of(segment);
  }
}

void ParseTime(std::string_view segment, RowPath& path) {
  if (segment.empty()) return;
  const std::string decoded = net::PercentDecode(segment);
  std::string_view text = decoded;
  if (const size_t comma = text.find(','); comma != std::string_view::npos) {
    path.start_time = ParseNumber("the start time in the path", text.substr(0, comma));
    text.remove_prefix(comma + 1);
  }
  path.end_time = ParseNumber("the time in the path", text);
}

}  // namespace

RowPath RowPath::Parse(std::span<const std::string_view> segments, KeyEncoding encoding) {
  if (segments.size() > 1 && segments.back().empty()) segments = segments.first(segments.size() - 1);
  if (segments.size() > 3) {
    throw Error(Code::kInvalidArgument, "the path goes on after ROWS/COLUMNS/TIME; a '/' in a key or column is %2F");
  }
  RowPath path;
  ParseRows(segments[0], encoding, path);
  if (segments.size() > 1) path.columns = ParseColumns(segments[1], encoding);
  if (segments.size() > 2) ParseTime(segments[2], path);
  return path;
}

Selection RowPath::ToSelection() const {
  Selection selection;
  for (const std::string& column : columns) AddColumn(selection.columns, column);
  selection.time_range = {start_time.value_or(0), end_time.value_or(kEndOfTime)};
  return selection;
}

std::vector<std::string> ParseColumns(std::string_view segment, KeyEncoding encoding) {
  std::vector<std::string> columns;
  if (segment.empty()) return columns;
  for (const std::string_view text : net::Split(segment, ',')) {
    if (text.empty()) throw Error(Code::kInvalidArgument, "column list {} has an empty name", Quoted(segment));
    columns.push_back(Decode("a column", text, encoding));
  }
  return columns;
}

std::string ParseUrlBase64(std::string_view what, std::string decoded) {
  std::ranges::replace(decoded, ' ', '+');
  return ParseBase64(what, decoded);
}

void AddColumn(ColumnSet& columns, std::string_view name) {
  const ColumnName column(name);
  columns.Add(column.family, column.qualifier);
}

}  // namespace cellar::rest
