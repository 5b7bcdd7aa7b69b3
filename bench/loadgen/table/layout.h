// What data rows hold, and the checks of it.
#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "loadgen/random.h"
#include "loadgen/rows.h"
#include "loadgen/table/api.h"

namespace cellar::bench::table {

// All of a row's, or one at random.
inline std::vector<std::string> Qualifiers(const Options& options, Columns columns) {
  if (columns == Columns::kOne) return {fmt::format("c{}", Random().Below(options.cells_per_row))};
  std::vector<std::string> all(options.cells_per_row);
  for (size_t cell = 0; cell < all.size(); ++cell) all[cell] = fmt::format("c{}", cell);
  return all;
}

inline bool IsReversed(Rows scan) { return scan.front() > scan.back(); }

// The bound that ends a scan after its last row.
inline std::string StopKey(Rows scan) {
  if (!IsReversed(scan)) return RowKey(RowKind::kData, scan.back() + 1);
  return scan.back() == 0 ? kSomeKey.substr(0, 1) : RowKey(RowKind::kData, scan.back() - 1);
}

// As much of a row as the checks need. The views point into the reply.
struct RowSummary {
  void AddCell(std::string_view value) {
    ++cells;
    total_value_bytes += value.size();
    last_value = value;
  }

  std::string_view key{};
  size_t cells = 0;
  size_t total_value_bytes = 0;
  std::string_view last_value{};
};

inline void CheckRowCount(size_t count, size_t expected) {
  if (count != expected) throw std::runtime_error(fmt::format("a read gave {} rows, not {}", count, expected));
}

// Compares rows with what the load wrote.
class RowChecker {
 public:
  RowChecker(size_t cells, size_t value_bytes) : cells_(cells), total_value_bytes_(cells * value_bytes) {}

  void Check(const RowSummary& row, uint64_t number) {
    SetRowNumber(key_, number);
    if (row.key == key_ && row.cells == cells_ && row.total_value_bytes == total_value_bytes_) return;
    throw std::runtime_error(
        fmt::format("expected row '{}' with {} cells and {} bytes, but got '{}' with {} and {}; "
                    "was the table loaded with the same sizes?",
                    key_, cells_, total_value_bytes_, row.key, row.cells, row.total_value_bytes));
  }

 private:
  size_t cells_;
  size_t total_value_bytes_;
  std::string key_ = kSomeKey;
};

}  // namespace cellar::bench::table
