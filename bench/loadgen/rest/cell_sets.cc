#include "loadgen/rest/cell_sets.h"

#include <fmt/core.h>

#include "loadgen/base64.h"
#include "loadgen/protobuf.h"
#include "loadgen/rest/http.h"
#include "loadgen/table/layout.h"

namespace cellar::bench::rest {
namespace {

using table::RowSummary;

// Takes the text that follows `label` and then `opening`, up to `closing`. Base64 needs no escapes, so no parser.
std::string_view TakeText(std::string_view& body, std::string_view label, char opening, char closing) {
  const size_t at = body.find(label);
  const size_t start = at == std::string_view::npos ? at : body.find(opening, at + label.size());
  if (start == std::string_view::npos) return {};
  body.remove_prefix(start + 1);
  const std::string_view text = body.substr(0, body.find(closing));
  body.remove_prefix(text.size());
  return text;
}

template <typename Visit>
void ForEachTextRow(bool is_json, std::string_view body, Visit visit) {
  while (true) {
    const std::string key = FromBase64(TakeText(body, is_json ? R"("key")" : " key=", '"', '"'));
    if (key.empty()) return;
    const std::string_view value = is_json ? TakeText(body, R"("$")", '"', '"') : TakeText(body, "<Cell", '>', '<');
    visit(RowSummary{.key = key, .cells = 1, .total_value_bytes = DecodedSize(value)});
  }
}

// The fields of a Row and a Cell.
constexpr int kKey = 1;
constexpr int kCell = 2;
constexpr int kCellColumn = 2;
constexpr int kCellValue = 4;

RowSummary ProtobufRow(std::string_view message) {
  RowSummary row;
  protobuf::ForEachField(message, [&](const protobuf::Field& field) {
    if (field.number == kKey) row.key = field.bytes;
    if (field.number != kCell) return;
    protobuf::ForEachField(field.bytes, [&](const protobuf::Field& part) {
      if (part.number == kCellValue) row.AddCell(part.bytes);
    });
  });
  return row;
}

}  // namespace

std::string_view MediaTypeOf(Format format) {
  if (format == Format::kJson) return kJson;
  if (format == Format::kXml) return "text/xml";
  return format == Format::kProtobuf ? "application/x-protobuf" : kOctets;
}

std::string CellSet(Format format, std::string_view key, std::string_view value) {
  using protobuf::Bytes;
  if (format == Format::kJson) {
    return fmt::format(R"({{"Row":[{{"key":"{}","Cell":[{{"column":"{}","$":"{}"}}]}}]}})", key, ToBase64(kColumn),
                       value);
  }
  if (format == Format::kXml) {
    return fmt::format(R"(<CellSet><Row key="{}"><Cell column="{}">{}</Cell></Row></CellSet>)", key, ToBase64(kColumn),
                       value);
  }
  if (format == Format::kRaw) return std::string(value);
  return Bytes(1, Bytes(kKey, key) + Bytes(kCell, Bytes(kCellColumn, kColumn) + Bytes(kCellValue, value)));
}

void CheckCellSet(Format format, std::string_view response, table::Rows rows, size_t value_bytes) {
  CheckStatus(response, kOk);
  const std::string_view body = BodyOf(response);
  table::RowChecker checker(1, value_bytes);
  size_t count = 0;
  const auto check = [&](const RowSummary& row) {
    if (count < rows.size()) checker.Check(row, rows[count]);
    ++count;
  };
  if (format == Format::kRaw) {
    check({.key = RowKey(RowKind::kData, rows.front()), .cells = 1, .total_value_bytes = body.size()});
  } else if (format == Format::kProtobuf) {
    protobuf::ForEachField(body, [&](const protobuf::Field& row) { check(ProtobufRow(row.bytes)); });
  } else {
    ForEachTextRow(format == Format::kJson, body, check);
  }
  table::CheckRowCount(count, rows.size());
}

}  // namespace cellar::bench::rest
