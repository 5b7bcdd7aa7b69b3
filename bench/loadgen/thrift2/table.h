// The benchmark's table: its layout, and the untimed calls that set it up and check it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "loadgen/connection.h"
#include "loadgen/options.h"
#include "loadgen/thrift2/call_builder.h"

namespace cellar::bench::thrift2 {

inline constexpr std::string_view kFamily = "f";

// Rows other than data rows have this one column, which holds a big-endian 64-bit number.
inline constexpr std::string_view kNumberColumn = "n";

// key := kind  decimal digits. Each kind has a key range of its own, so no workload changes what another one reads.
enum class RowKind : char { kCounter = 'c', kData = 'd', kHotCounter = 'h', kGuarded = 'g' };

std::string RowKey(RowKind kind, uint64_t number);
void SetRowNumber(std::span<char> key, uint64_t number);

// Writes the fields of a TColumnValue, and returns the value's slot.
Slot WriteCell(CallBuilder& builder, std::string_view qualifier, std::string_view value);

// Writes the fields of a TPut that sets the number column to zero, and returns the number's slot.
Slot WriteNumberPut(CallBuilder& builder, std::string_view key);

// Writes the arguments of getScannerResults, and returns the start key's slot.
Slot WriteScan(CallBuilder& builder, std::string_view table, RowKind kind, std::string_view start_key, size_t rows);

class Table {
 public:
  explicit Table(const Options& options);

  void Recreate();
  void SetToZero(std::string_view key);
  uint64_t SumOfNumbers(RowKind kind);

  // Throws unless the numbers in the rows of this kind add up to `expected`.
  void CheckSum(RowKind kind, uint64_t expected);

 private:
  std::string_view CallWithTableName(const std::string& method);

  std::string name_;
  Connection connection_;
};

}  // namespace cellar::bench::thrift2
