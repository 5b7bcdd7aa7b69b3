// The benchmark's table: its layout, and the untimed calls of Thrift 2 that set it up and check it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "loadgen/connection.h"
#include "loadgen/options.h"
#include "loadgen/rows.h"
#include "loadgen/thrift/call_builder.h"

namespace cellar::bench::thrift {

// Rows other than data rows have this one column, which holds a big-endian 64-bit number.
inline constexpr std::string_view kNumberColumn = "n";

// The first value of every hundredth data row starts with the mark, so what a filter should keep is known.
inline constexpr size_t kRowsPerMark = 100;
inline constexpr char kMark = 'y';
inline constexpr char kNoMark = 'n';

// With TLS and a login, if the options ask for them.
Connection Connect(const Options& options);

// Writes the fields of a TColumnValue, and returns the value's slot.
Slot WriteCell(CallBuilder& builder, std::string_view qualifier, std::string_view value);

// Writes the fields of a TPut that sets the number column to zero, and returns the number's slot.
Slot WriteNumberPut(CallBuilder& builder, std::string_view key);

// Empty strings are left out of the call.
struct Scan {
  std::string start_key{};
  std::string stop_key{};
  std::string filter{};
  size_t rows_max = 0;
  bool is_reversed = false;
};

struct ScanSlots {
  Slot start_key;
  Slot stop_key;
  Slot filter;
};

// The first key after all rows of this kind.
std::string KeyAfter(RowKind kind);

// Writes the arguments of getScannerResults.
ScanSlots WriteScan(CallBuilder& builder, std::string_view table, const Scan& scan);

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

  const Options& options_;
  Connection connection_;
};

}  // namespace cellar::bench::thrift
