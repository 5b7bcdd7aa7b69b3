#include "loadgen/thrift/table.h"

#include <fmt/core.h>

#include <stdexcept>

#include "loadgen/thrift/big_endian.h"
#include "loadgen/thrift/reply.h"

namespace cellar::bench::thrift {
namespace {

constexpr size_t kRowsPerPage = 5000;

// Writes the fields of a TTableName.
void WriteTableName(CallBuilder& builder, std::string_view name) {
  builder.Binary(1, "default");
  builder.Binary(2, name);
}

}  // namespace

Connection Connect(const Options& options) {
  Connection connection(options.endpoint, FramingOf(options));
  connection.StartTls(options.tls_ca);
  if (options.user.empty() || options.transport == Transport::kHttp) return connection;
  CallBuilder builder(options, "cellarLogIn");
  builder.Binary(1, options.user);
  builder.Binary(2, options.password);
  CheckSucceeded(options, connection.Call(builder.Finish()));
  return connection;
}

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
    if (scan.is_reversed) builder.Bool(11, true);
    builder.I32(15, count);
  });
  builder.I32(3, count);
  return slots;
}

Table::Table(const Options& options) : options_(options), connection_(Connect(options)) {}

void Table::Recreate() {
  if (Reply(options_, CallWithTableName("tableExists")).ReadBool()) {
    if (Reply(options_, CallWithTableName("isTableEnabled")).ReadBool())
      CheckSucceeded(options_, CallWithTableName("disableTable"));
    CheckSucceeded(options_, CallWithTableName("deleteTable"));
  }
  CallBuilder builder(options_, "createTable");
  builder.Struct(1, [&] {
    builder.Struct(1, [&] { WriteTableName(builder, options_.table); });
    builder.StructList(2, 1, [&](size_t) {
      builder.Binary(1, kFamily);
      builder.I32(10, static_cast<int32_t>(options_.versions));
    });
  });
  CheckSucceeded(options_, connection_.Call(builder.Finish()));
}

void Table::SetToZero(std::string_view key) {
  CallBuilder builder(options_, "put");
  builder.Binary(1, options_.table);
  builder.Struct(2, [&] { WriteNumberPut(builder, key); });
  CheckSucceeded(options_, connection_.Call(builder.Finish()));
}

uint64_t Table::SumOfNumbers(RowKind kind) {
  uint64_t sum = 0;
  std::string start_key = RowKey(kind, 0);
  size_t rows = kRowsPerPage;
  while (rows == kRowsPerPage) {
    CallBuilder builder(options_, "getScannerResults");
    WriteScan(builder, options_.table, {.start_key = start_key, .stop_key = KeyAfter(kind), .rows_max = kRowsPerPage});
    Reply reply(options_, connection_.Call(builder.Finish()));
    rows = reply.ReadListSize();
    for (size_t index = 0; index < rows; ++index) {
      const table::RowSummary row = reply.ReadRow();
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
  CallBuilder builder(options_, method);
  builder.Struct(1, [&] { WriteTableName(builder, options_.table); });
  return connection_.Call(builder.Finish());
}

}  // namespace cellar::bench::thrift
