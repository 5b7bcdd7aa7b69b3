#include "loadgen/thrift2/table.h"

#include <fmt/core.h>

#include <stdexcept>

#include "loadgen/thrift2/big_endian.h"
#include "loadgen/thrift2/reply.h"

namespace cellar::bench::thrift2 {
namespace {

constexpr size_t kRowsPerPage = 5000;

// Writes the fields of a TTableName.
void WriteTableName(CallBuilder& builder, std::string_view name) {
  builder.Binary(1, "default");
  builder.Binary(2, name);
}

}  // namespace

Slot WriteCell(CallBuilder& builder, std::string_view qualifier, std::string_view value) {
  builder.Binary(1, kFamily);
  builder.Binary(2, qualifier);
  return builder.Binary(3, value);
}

Slot WriteNumberPut(CallBuilder& builder, std::string_view key) {
  const std::string zero(sizeof(uint64_t), '\0');
  Slot number;
  builder.Binary(1, key);
  builder.StructList(2, 1, [&](size_t) { number = WriteCell(builder, kNumberColumn, zero); });
  return number;
}

std::string KeyAfter(RowKind kind) { return {static_cast<char>(static_cast<char>(kind) + 1)}; }

ScanSlots WriteScan(CallBuilder& builder, std::string_view table, const Scan& scan) {
  const auto count = static_cast<int32_t>(scan.rows_max);
  ScanSlots slots;
  builder.Binary(1, table);
  builder.Struct(2, [&] {
    if (!scan.start_key.empty()) slots.start_key = builder.Binary(1, scan.start_key);
    if (!scan.stop_key.empty()) slots.stop_key = builder.Binary(2, scan.stop_key);
    if (!scan.filter.empty()) slots.filter = builder.Binary(7, scan.filter);
    // Without caching and limit, HBase's gateway would fetch megabytes of rows only to drop them.
    builder.I32(4, count);
    builder.I32(15, count);
  });
  builder.I32(3, count);
  return slots;
}

Table::Table(const Options& options) : name_(options.table), connection_(options.endpoint, FrameSize) {}

void Table::Recreate() {
  if (Reply(CallWithTableName("tableExists")).ReadBool()) {
    if (Reply(CallWithTableName("isTableEnabled")).ReadBool()) CheckSucceeded(CallWithTableName("disableTable"));
    CheckSucceeded(CallWithTableName("deleteTable"));
  }
  CallBuilder builder("createTable");
  builder.Struct(1, [&] {
    builder.Struct(1, [&] { WriteTableName(builder, name_); });
    builder.StructList(2, 1, [&](size_t) { builder.Binary(1, kFamily); });
  });
  CheckSucceeded(connection_.Call(builder.Finish()));
}

void Table::SetToZero(std::string_view key) {
  CallBuilder builder("put");
  builder.Binary(1, name_);
  builder.Struct(2, [&] { WriteNumberPut(builder, key); });
  CheckSucceeded(connection_.Call(builder.Finish()));
}

uint64_t Table::SumOfNumbers(RowKind kind) {
  uint64_t sum = 0;
  std::string start_key = RowKey(kind, 0);
  size_t rows = kRowsPerPage;
  while (rows == kRowsPerPage) {
    CallBuilder builder("getScannerResults");
    WriteScan(builder, name_, {.start_key = start_key, .stop_key = KeyAfter(kind), .rows_max = kRowsPerPage});
    Reply reply(connection_.Call(builder.Finish()));
    rows = reply.ReadListSize();
    for (size_t index = 0; index < rows; ++index) {
      const RowSummary row = reply.ReadRow();
      sum += LoadBigEndian(row.last_value);
      start_key.assign(row.key).push_back('\0');
    }
  }
  return sum;
}

void Table::CheckSum(RowKind kind, uint64_t expected) {
  const uint64_t sum = SumOfNumbers(kind);
  if (sum != expected) {
    throw std::runtime_error(fmt::format("the cells add up to {}, but the acknowledged calls to {}", sum, expected));
  }
}

std::string_view Table::CallWithTableName(const std::string& method) {
  CallBuilder builder(method);
  builder.Struct(1, [&] { WriteTableName(builder, name_); });
  return connection_.Call(builder.Finish());
}

}  // namespace cellar::bench::thrift2
