#pragma once

#include <optional>
#include <string_view>

#include "model/cell.h"

namespace cellar {

// A column as Thrift 1 and REST write it. `f` is a whole family, and `f:` its empty qualifier.
struct ColumnName {
  explicit ColumnName(std::string_view text) : family(text.substr(0, text.find(':'))) {
    if (family.size() != text.size()) qualifier = text.substr(family.size() + 1);
  }

  std::string_view family;
  std::optional<std::string_view> qualifier;
};

// For a name without a colon, the first gives the empty qualifier and the second throws kInvalidArgument.
Column ColumnOrEmptyQualifier(std::string_view text);
Column OneColumn(std::string_view text);

}  // namespace cellar
