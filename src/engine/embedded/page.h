#pragma once

#include <span>
#include <string>
#include <string_view>

#include "engine/embedded/stored_cell.h"

// The value of a page. Numbers are unsigned LEB128. This is stored: never reorder it.
//
//   page := has_earlier_pages:u8 cell*          1 in the tail of a row with other pages, else 0
//   cell := flags:u8 [family] [length qualifier] [timestamp] [ttl_ms] [deleted_at] length value
//
// Flags 01, 02 and 04 say that the family, qualifier and timestamp are present; otherwise they are the previous
// cell's. 08 and 10 say that the next two are present, and 20 that the server chose the timestamp.
namespace cellar::embedded {

bool HasEarlierPages(std::string_view page);

std::string EncodePage(std::span<const StoredCell> cells, bool has_earlier_pages);

// Close to what the cell adds to a page.
inline size_t PagedSize(const StoredCell& cell) { return cell.qualifier.size() + cell.value.size() + 6; }

// Walks a page, which it borrows. Throws kCorruption.
class PageReader {
 public:
  PageReader() = default;
  explicit PageReader(std::string_view page);

  // Null at the end.
  [[nodiscard]] const StoredCell* cell() const { return valid_ ? &cell_ : nullptr; }
  void Advance();

 private:
  uint64_t ReadNumber();
  std::string_view ReadBytes();

  std::string_view rest_;
  StoredCell cell_;
  bool valid_ = false;
};

}  // namespace cellar::embedded
