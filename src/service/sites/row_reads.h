#pragma once

#include <absl/functional/function_ref.h>

#include <span>
#include <string>
#include <vector>

#include "service/sites/context.h"

// Reads of many keys, in bounded memory.
namespace cellar::sites {

struct Reading {
  KeyRow key;
  // Only the first of the entries, records or tags are there.
  bool is_cut = false;
};

// Returns as many rows as fit, and at least one. A row is cut once it has `row_bytes_max`.
Task<std::vector<Reading>> ReadRows(KeyStore& keys, std::span<const Get> gets, size_t row_bytes_max = kMiB);

// The head and the outbox, with up to `count` cells of a family from the qualifier `first` on.
std::shared_ptr<const Selection> HeadAnd(std::string_view family, const std::string& first, size_t count);
std::shared_ptr<const Selection> HeadAndOutbox();

// Where a reading of HeadAnd() entries with this count ends, or empty if it reached the last.
std::string EndOfEntries(const Reading& reading, size_t count);
// How many to ask for next, so that large entries are not read only to be cut off.
size_t NextCount(const Reading& reading, size_t count, size_t count_max);

// Goes through the rows that have a cell of one family, a page at a time. It holds no scanner between pages.
class RowScan {
 public:
  RowScan(const Context& context, std::string_view family, KeyRange range = {});

  // Shows one cell of each row, on any thread. False at the end.
  using Take = absl::FunctionRef<void(std::string_view row, const CellView& cell)>;
  Task<bool> NextPage(size_t rows_max, Take take);
  Task<std::vector<std::string>> NextRows(size_t rows_max);
  [[nodiscard]] bool done() const { return done_; }

 private:
  const Context& context_;
  std::string_view family_;
  KeyRange range_;
  bool done_ = false;
};

}  // namespace cellar::sites
