#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/thrift/call.h"

// What the two services do alike once their arguments are translated. Each of these answers the call.
namespace cellar::thrift {

Task<> ReturnGets(const Call& call, TableName table, std::vector<Get> gets, RowFormat format);
Task<> ReturnScan(const Call& call, TableName table, Scan scan, int64_t count, RowFormat format);
// The scanner's rows will come in `format`.
Task<> ReturnScannerId(const Call& call, TableName table, Scan scan, RowFormat format);
// The scanner must have been opened through `service`.
Task<> ReturnScannerRows(const Call& call, Scanners::Id id, int64_t count, Service service);

Task<> ApplyWrites(const Call& call, TableName table, std::vector<RowWrite> writes);
// Throws the write's failure, if it has one.
void ReturnWriteResult(const Call& call, RowCall::Returns returns, std::string_view row, const WriteResult& result);

// Of an increment or append. Throws kInvalidArgument.
void RequireColumns(size_t columns);

void ReturnBool(const Call& call, bool value);
void ReturnI32(const Call& call, int32_t value);

// An optional field of a generated struct.
template <typename Value>
std::optional<Value> IfSet(bool is_set, const Value& value) {
  return is_set ? std::optional(value) : std::nullopt;
}

}  // namespace cellar::thrift
