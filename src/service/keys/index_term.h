#pragma once

#include <string>
#include <string_view>

namespace cellar {

// One entry of an object in a secondary index, whose name ends in _bin or _int. An integer is decimal text.
struct IndexTerm {
  // With the name in lower case, and an integer without a plus sign or leading zeros. Throws kInvalidArgument or
  // kTooLarge.
  static IndexTerm Normal(std::string_view index, std::string_view term);
  // The reverse of SortKey().
  static IndexTerm OfSortKey(std::string index, std::string_view key);

  [[nodiscard]] bool is_integer() const { return index.ends_with("_int"); }
  // Bytes that sort as the terms of its index do. It must be normal.
  [[nodiscard]] std::string SortKey() const;

  bool operator==(const IndexTerm&) const = default;

  std::string index;
  std::string term;
};

}  // namespace cellar
