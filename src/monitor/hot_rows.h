#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Finds the busiest rows. Each thread samples its accesses at random, and keeps the latest samples in a ring.
namespace cellar::monitor {

enum class RowAccess : uint8_t { kRead, kWrite };

void NoteRow(std::string_view table, std::string_view row, RowAccess access);

struct HotRow {
  std::string table;
  std::string row;
  bool is_cut = false;  // Only the start of a long key is kept.
  // Estimates, for each second.
  double reads = 0;
  double writes = 0;
};

// Of the last half minute or less, busiest first.
std::vector<HotRow> HotRows(size_t most);

}  // namespace cellar::monitor
