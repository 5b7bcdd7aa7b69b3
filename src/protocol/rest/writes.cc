#include <algorithm>

#include "base/scalars.h"
#include "model/column_name.h"
#include "net/http_body.h"
#include "protocol/rest/call.h"
#include "protocol/rest/cell_encoder.h"
#include "protocol/rest/handlers.h"
#include "protocol/rest/row_writes.h"
#include "service/bounded_increment.h"

namespace cellar::rest {
namespace {

// A misspelt or unsupported parameter may have been meant to hold the change back.
void RefuseOtherParameters(const Call& call, std::initializer_list<std::string_view> known) {
  for (const std::string_view name : call.target.ParameterNames()) {
    if (std::ranges::find(known, name) == known.end()) {
      throw Error(Code::kInvalidArgument, "{} of a row takes no parameter {}", call.request.method, Quoted(name));
    }
  }
}

// An empty check is none to HBase. Several cells may be a check=put, whose expected cell must not be stored.
void RefuseEmptyCheck(std::span<const RowWrite> writes) {
  if (writes.size() != 1 || writes.front().changes.size() != 1) {
    throw Error(Code::kInvalidArgument, "check is empty; it must be put, delete, increment or append");
  }
}

// A raw body is the value of one cell.
std::vector<GivenRow> RawRows(const Call& call, RowPath& path) {
  if (!call.request.Header("content-length") && !call.request.Header("transfer-encoding")) {
    throw net::HttpError(411, "a raw write needs Content-Length, which is 0 for an empty value, or chunks");
  }
  if (path.columns.size() != 1) {
    throw Error(
        Code::kInvalidArgument,
        "a raw body is one value, so the path must name one column; for more, set Content-Type: application/json");
  }
  std::vector<GivenRow> rows(1);
  rows.front().key = call.request.Header("x-row");
  GivenCell& cell = rows.front().cells.emplace_back();
  cell.column = call.request.Header("x-column");
  if (const auto timestamp = call.request.Header("x-timestamp")) path.end_time = ParseNumber("X-Timestamp", *timestamp);
  cell.value = call.body.bytes;
  return rows;
}

void AnswerAfterWrite(absl::FunctionRef<void()> answer) {
  try {
    answer();
  } catch (const Error& error) {
    throw Error(Code::kOutcomeUnknown, "the write was applied, but its result cannot be sent: {}", error.what());
  }
}

void EncodeResult(const Call& call, Format format, std::string_view row, const WriteResult& result) {
  const auto cells = CellEncoder::Make(format, CellEncoder::Source::kRows, call.response);
  cells->BeginRow(row);
  for (const Cell& cell : result.cells) cells->AddCell(cell.view());
  cells->EndRow(false);
  cells->Finish();
}

Task<> WriteChecked(const Call& call, const TableName& table, RowWrite& write) {
  // Chosen first, so that a 406 changes nothing.
  std::optional<Format> result_format;
  if (!write.condition && write.returns_cells) {
    Formats offered = {Format::kJson, Format::kXml, Format::kProtobuf};
    if (call.body.format == Format::kRaw) offered = {Format::kRaw, Format::kJson, Format::kXml, Format::kProtobuf};
    result_format = ChooseReplyFormat(call.request, offered, call.response);
  }
  const WriteResult result = co_await call.services.tables.Write(table, write);
  if (!result.applied) call.response.status = 304;
  if (result_format) AnswerAfterWrite([&] { EncodeResult(call, *result_format, write.row, result); });
}

// Adds to a write the delete of each version that it is shown.
class VersionDeleter final : public RowSink {
 public:
  VersionDeleter(RowWrite& write, size_t items_max) : write_(write), items_max_(items_max) {}

  void BeginRow(std::string_view /*key*/) override {}
  void AddCell(const CellView& cell) override {
    constexpr size_t kItemBytes = 128;
    net::CheckItemCount(items_ += 1 + ((cell.family.size() + cell.qualifier.size()) / kItemBytes), items_max_);
    Column column{std::string(cell.family), std::string(cell.qualifier)};
    write_.changes.push_back({ChangeKind::kDeleteVersion, std::move(column), {}, cell.timestamp});
  }
  void EndRow(bool /*more*/) override {}

 private:
  RowWrite& write_;
  size_t items_max_;
  size_t items_ = 0;
};

// One delete dated at the end of time would also hide every later write, so these go one by one.
Task<> AddFutureVersions(const Call& call, const TableName& table, const RowPath& path, RowWrite& write) {
  auto selection = std::make_shared<Selection>(path.ToSelection());
  selection->time_range.min = SystemTime() + 1;
  selection->max_versions = kUnlimited;
  const Get get{path.key, std::move(selection)};
  VersionDeleter deleter(write, call.body.items_max);
  co_await call.services.tables.FindVersionsToDelete(table, get, deleter);
}

// The call that the path after its first two segments makes.
Call WithoutPrefix(const Call& call) {
  Call inner = call;
  inner.path = call.path.subspan(2);
  return inner;
}

Task<> WithToken(Call call, Task<> (*handler)(const Call&)) {
  if (!call.token) throw Error(Code::kInvalidArgument, "a write under /-/once needs an Idempotency-Key header");
  co_await handler(call);
}

// Unlike Call::Number(), this refuses an empty one: a script's unset variable must not lift a bound.
std::optional<int64_t> NumberParameter(const Call& call, std::string_view name) {
  const std::optional<std::string> text = call.target.Parameter(name);
  return text ? std::optional(ParseNumber(fmt::format("parameter {}", name), *text)) : std::nullopt;
}

RowWrite BoundedWriteOf(const Call& call) {
  RefuseOtherParameters(call, {"by", "min", "max", "text", "e"});
  const std::optional<int64_t> amount = NumberParameter(call, "by");
  if (!amount || !call.body.bytes.empty()) {
    throw Error(Code::kInvalidArgument, "a bounded increment takes by, min and max as parameters, and no body");
  }
  RowPath path = RowPath::Parse(call.path.subspan(1), call.key_encoding());
  if (path.columns.size() != 1) throw Error(Code::kInvalidArgument, "a bounded increment takes one column");
  return BoundedWrite(OneKey(path),
                      {OneColumn(path.columns.front()), *amount, NumberParameter(call, "min"),
                       NumberParameter(call, "max"), call.Flag("text", false)},
                      call.token);
}

}  // namespace

Task<> WriteRows(const Call& call) {
  const TableName table = call.table();
  RefuseOtherParameters(call, {"check", "rr", "e"});
  const std::optional<std::string> check_name = call.target.Parameter("check");
  const Check check = ParseCheck(check_name.value_or(""));
  RowPath path = RowPath::Parse(call.path.subspan(1), call.key_encoding());
  std::vector<RowWrite> writes;
  const auto decode = [&] {
    std::vector<GivenRow> rows = call.body.format == Format::kRaw ? RawRows(call, path) : ParseCellSet(call.body);
    writes = WritesOf(std::move(rows), std::move(path), check);
    if (check == Check::kIncrement || check == Check::kAppend) writes.front().returns_cells = call.Flag("rr", false);
    AttachToken(call.token, writes);
  };
  co_await call.Decode(decode);
  if (check == Check::kNone) {
    if (check_name) RefuseEmptyCheck(writes);
    co_await call.services.tables.WriteBatch(table, writes);
  } else {
    co_await WriteChecked(call, table, writes.front());
  }
}

Task<> DeleteRow(const Call& call) {
  if (call.target.Parameter("check")) {
    throw Error(Code::kInvalidArgument, "DELETE takes no check; send PUT with check=delete and the expected cell");
  }
  const TableName table = call.table();
  RefuseOtherParameters(call, {"e"});
  const RowPath path = RowPath::Parse(call.path.subspan(1), call.key_encoding());
  RowWrite write = DeleteOf(path);
  // First, because the future versions are not part of the request, and a retry finds others.
  AttachToken(call.token, write);
  if (path.start_time == 0 && path.end_time == kEndOfTime) co_await AddFutureVersions(call, table, path, write);
  co_await call.services.tables.Write(table, write);
}

Task<> WriteRowsOnce(const Call& call) { return WithToken(WithoutPrefix(call), WriteRows); }

Task<> DeleteRowOnce(const Call& call) { return WithToken(WithoutPrefix(call), DeleteRow); }

Task<> IncrementWithin(const Call& call) {
  const Call inner = WithoutPrefix(call);
  const TableName table = inner.table();
  RowWrite write = BoundedWriteOf(inner);
  const WriteResult result = co_await call.services.tables.Write(table, write);
  AnswerAfterWrite([&] {
    call.response.body.Append(fmt::format(R"({{"applied":{},"value":{}}})", result.applied, BoundedValue(result)));
  });
}

}  // namespace cellar::rest
