#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/embedded/stored_cell.h"

// A row is one or more pages of cells, each a RocksDB entry. Numbers are big-endian. This is stored: never reorder it.
//
//   page key := 'r' space:u32 esc(row) bound
//   bound    := FF                                        the tail, which every row has and a small row is
//             | family:u32 esc(qualifier) (2^63 - 1 - timestamp):u64
//
// A page holds the cells after the previous page's bound, up to and including its own, so one forward seek finds
// the page for any cell. esc() is AppendPart() in base/ordered_bytes.h. The keys of the catalog and of retry
// tokens start with other letters.
namespace cellar::embedded {

// Numbers a range of rows: a table's cells, or its delete markers. Never reused, so dropping one is just forgetting it.
using SpaceId = uint32_t;

std::string SpacePrefix(SpaceId space);
// Sorts before the row's pages and after those of all earlier rows.
std::string RowPrefix(SpaceId space, std::string_view row);
std::string PageKey(std::string_view row_prefix, const Position& bound);
// Sorts after the row's pages and before those of all later rows.
std::string KeyAfterRow(std::string_view row_prefix);

// A page key, taken apart. It borrows the key.
class PageKeyView {
 public:
  static bool IsPageKey(std::string_view key) { return key.starts_with('r'); }

  // Throws kCorruption.
  explicit PageKeyView(std::string_view key);

  [[nodiscard]] SpaceId space() const;
  [[nodiscard]] std::string_view row_prefix() const { return key_.substr(0, bound_offset_); }
  [[nodiscard]] std::string row() const;
  [[nodiscard]] bool is_tail() const { return key_.size() == bound_offset_ + 1; }
  [[nodiscard]] OwnedPosition bound() const;

 private:
  std::string_view key_;
  size_t bound_offset_;
};

}  // namespace cellar::embedded
