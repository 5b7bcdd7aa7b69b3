#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/read.h"

namespace cellar::rest {

enum class KeyEncoding : uint8_t { kPercent, kBase64 };

// path    := rows [/ columns [/ time]]
// rows    := key | start,end | prefix*
// columns := empty, or a comma list of family and family:qualifier
// time    := end | start,end
//
// It is split before it is decoded, so an encoded `/`, `,` or `*` is a byte like any other.
struct RowPath {
  // Throws kInvalidArgument.
  static RowPath Parse(std::span<const std::string_view> segments, KeyEncoding encoding);

  // The columns and times as a read takes them.
  [[nodiscard]] Selection ToSelection() const;

  std::string key;
  std::optional<KeyRange> range;  // In place of the key.
  std::vector<std::string> columns;
  std::optional<Timestamp> start_time;
  std::optional<Timestamp> end_time;
};

std::vector<std::string> ParseColumns(std::string_view segment, KeyEncoding encoding);

// Base64 from a URL that has been percent-decoded, which turns an unescaped `+` into a space.
std::string ParseUrlBase64(std::string_view what, std::string decoded);

// Adds a `family` or a `family:qualifier`.
void AddColumn(ColumnSet& columns, std::string_view name);

}  // namespace cellar::rest
