#include "protocol/thrift/rows.h"

#include <thrift/protocol/TProtocol.h>

#include "base/bytes.h"
#include "base/error.h"
#include "hbase2_types.h"
#include "service/bounded_increment.h"

namespace cellar::thrift {
namespace {

using apache::thrift::protocol::TType;

void ReturnValue(const Call& call, TType type, absl::FunctionRef<void(TProtocol&)> write) {
  call.reply.Return([&](TProtocol& out) {
    out.writeStructBegin("");
    out.writeFieldBegin("", type, 0);
    write(out);
    out.writeFieldStop();
    out.writeStructEnd();
  });
}

std::unique_ptr<RowEncoder> BeginRows(const Call& call, RowFormat format) {
  std::unique_ptr<RowEncoder> rows = call.reply.ReturnRows(format);
  rows->is_abandoned = [&call] { return call.connection.IsAbandoned(); };
  return rows;
}

void ReturnCells(const Call& call, RowFormat format, std::string_view row, std::span<const Cell> cells) {
  const std::unique_ptr<RowEncoder> rows = call.reply.ReturnRows(format);
  rows->BeginRow(row);
  for (const Cell& cell : cells) rows->AddCell(cell.view());
  rows->EndRow(false);
  rows->Finish();
}

}  // namespace

void ReturnBool(const Call& call, bool value) {
  ReturnValue(call, TType::T_BOOL, [value](TProtocol& out) { out.writeBool(value); });
}

void ReturnI32(const Call& call, int32_t value) {
  ReturnValue(call, TType::T_I32, [value](TProtocol& out) { out.writeI32(value); });
}

Task<> ReturnGets(const Call& call, TableName table, std::vector<Get> gets, RowFormat format) {
  const std::unique_ptr<RowEncoder> rows = BeginRows(call, format);
  co_await call.services.tables.Read(table, gets, *rows);
  rows->Finish();
}

Task<> ReturnScan(const Call& call, TableName table, Scan scan, int64_t count, RowFormat format) {
  const std::unique_ptr<RowEncoder> rows = BeginRows(call, format);
  co_await call.services.tables.ScanOnce(table, std::move(scan), count, *rows);
  rows->Finish();
}

Task<> ReturnScannerId(const Call& call, TableName table, Scan scan, RowFormat format) {
  std::any style = format;
  const Scanners::Id id = co_await call.services.scanners.Open(table, std::move(scan), std::move(style));
  ReturnI32(call, id);
}

Task<> ReturnScannerRows(const Call& call, Scanners::Id id, int64_t count, Service service) {
  const std::any style = call.services.scanners.StyleOf(id);
  const auto* format = std::any_cast<RowFormat>(&style);
  if (!format ||
      (*format == RowFormat::kResults || *format == RowFormat::kTaggedResults) != (service == Service::kThrift2)) {
    throw Error(Code::kScannerNotFound, "scanner {} was opened through another interface", id);
  }
  const std::unique_ptr<RowEncoder> rows = BeginRows(call, *format);
  co_await call.services.scanners.Fetch(id, count, *rows);
  rows->Finish();
}

Task<> ApplyWrites(const Call& call, TableName table, std::vector<RowWrite> writes) {
  co_await call.services.tables.WriteBatch(table, writes);
}

void ReturnWriteResult(const Call& call, RowCall::Returns returns, std::string_view row, const WriteResult& result) {
  if (result.failure) std::rethrow_exception(result.failure);
  try {
    using enum RowCall::Returns;
    if (returns == kWhetherApplied) {
      ReturnBool(call, result.applied);
    } else if (returns == kCounter) {
      const auto counter = ReadBigEndian<int64_t>(result.cells.front().value);
      ReturnValue(call, TType::T_I64, [counter](TProtocol& out) { out.writeI64(counter); });
    } else if (returns == kBoundedResult) {
      hbase2::TBoundedResult bounded;
      bounded.applied = result.applied;
      bounded.value = BoundedValue(result);
      ReturnValue(call, TType::T_STRUCT, [&bounded](TProtocol& out) { bounded.write(&out); });
    } else if (returns == kEmptyResult) {
      ReturnCells(call, RowFormat::kResult, {}, {});
    } else if (returns != kNothing) {
      ReturnCells(call, returns == kCells ? RowFormat::kCells : RowFormat::kResult, row, result.cells);
    }
  } catch (const Error& error) {
    throw Error(Code::kOutcomeUnknown, "the write was made, but its result cannot be sent: {}", error.what());
  }
}

void RequireColumns(size_t columns) {
  if (columns == 0) throw Error(Code::kInvalidArgument, "an increment or append needs at least one column");
}

}  // namespace cellar::thrift
