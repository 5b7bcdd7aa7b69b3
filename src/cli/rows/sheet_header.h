#pragma once

#include <absl/container/flat_hash_set.h>
#include <cellar/client.h>

#include <set>

#include "cli/rows/commands.h"

namespace cellar::rows {

// What the header of CSV or TSV says of the records under it. Everything throws std::invalid_argument.
class SheetHeader {
 public:
  SheetHeader(std::vector<std::string> headings, const Arguments& arguments, const std::set<std::string>& families);

  // Moves from the fields.
  RowValues RowOf(std::vector<std::string>& fields);

 private:
  bool exported_ = false;
  bool spaced_ = false;  // As when typed by hand, each separator has a space after it.
  size_t key_field_ = 0;
  // Empty for the key, and for a field with no heading.
  std::vector<std::optional<Column>> columns_;
  absl::flat_hash_set<size_t> key_hashes_;
};

}  // namespace cellar::rows
