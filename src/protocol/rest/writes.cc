#include "protocol/rest/call.h"
#include "protocol/rest/cell_encoder.h"
#include "protocol/rest/handlers.h"
#include "protocol/rest/row_writes.h"
#include "protocol/rest/scalars.h"

namespace cellar::rest {
namespace {

Check CheckOf(const Call& call) { return ParseCheck(call.target.Parameter("check").value_or("")); }

// A raw body is the value of one cell.
std::vector<GivenRow> RawRows(const Call& call, const RowPath& path) {
  if (path.columns.size() != 1) {
    throw Error(
        Code::kInvalidArgument,
        "a raw body is one value, so the path must name one column; for more, set Content-Type: application/json");
  }
  std::vector<GivenRow> rows(1);
  rows.front().key = call.request.Header("x-row");
  GivenCell& cell = rows.front().cells.emplace_back();
  cell.column = call.request.Header("x-column");
  if (const auto timestamp = call.request.Header("x-timestamp"))
    cell.timestamp = ParseNumber("X-Timestamp", *timestamp);
  cell.value = call.body.bytes;
  return rows;
}

void EncodeResult(const Call& call, Format format, std::string_view row, const WriteResult& result) {
  try {
    const auto cells = CellEncoder::Make(format, CellEncoder::Source::kRows, call.response);
    cells->BeginRow(row);
    for (const Cell& cell : result.cells) cells->AddCell(cell.view());
    cells->EndRow(false);
    cells->Finish();
  } catch (const Error& error) {
    throw Error(Code::kOutcomeUnknown, "the write was applied, but its result cannot be sent: {}", error.what());
  }
}

Task<> WriteChecked(const Call& call, const TableName& table, const RowWrite& write) {
  // Chosen first, so that a 406 changes nothing.
  std::optional<Format> result_format;
  if (!write.condition && call.Flag("rr", false)) {
    Formats offered = {Format::kJson, Format::kXml, Format::kProtobuf};
    if (call.body.format == Format::kRaw) offered = {Format::kRaw, Format::kJson, Format::kXml, Format::kProtobuf};
    result_format = ChooseReplyFormat(call.request, offered, call.response);
  }
  const WriteResult result = co_await call.services.tables.Write(table, write);
  if (!result.applied) call.response.status = 304;
  if (result_format) EncodeResult(call, *result_format, write.row, result);
}

}  // namespace

Task<> WriteRows(const Call& call) {
  const TableName table = call.table();
  const Check check = CheckOf(call);
  RowPath path = RowPath::Parse(call.path.subspan(1), call.key_encoding());
  std::vector<RowWrite> writes;
  const auto decode = [&] {
    std::vector<GivenRow> rows = call.body.format == Format::kRaw ? RawRows(call, path) : ParseCellSet(call.body);
    writes = WritesOf(std::move(rows), std::move(path), check);
  };
  co_await call.Decode(decode);
  if (check == Check::kNone) {
    co_await call.services.tables.WriteBatch(table, writes);
  } else {
    co_await WriteChecked(call, table, writes.front());
  }
}

Task<> DeleteRow(const Call& call) {
  if (CheckOf(call) != Check::kNone) {
    throw Error(Code::kInvalidArgument, "DELETE takes no check; send PUT with check=delete and the expected cell");
  }
  const TableName table = call.table();
  const RowWrite write = DeleteOf(RowPath::Parse(call.path.subspan(1), call.key_encoding()));
  co_await call.services.tables.Write(table, write);
}

}  // namespace cellar::rest
