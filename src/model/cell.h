#pragma once

#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace cellar {

// Milliseconds since 1970. Stored timestamps lie in [0, kEndOfTime).
using Timestamp = int64_t;
constexpr Timestamp kEndOfTime = std::numeric_limits<Timestamp>::max();

inline Timestamp SystemTime() {
  using std::chrono::milliseconds;
  return std::chrono::duration_cast<milliseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

struct Column {
  std::string family;
  std::string qualifier;

  auto operator<=>(const Column&) const = default;
};

// Valid only during the call that it is passed to.
struct CellView {
  std::string_view family;
  std::string_view qualifier;
  Timestamp timestamp = 0;
  std::string_view value;
  // The lifetime that it was given of its own. Only a read without a filter is sure to tell.
  std::optional<int64_t> ttl_ms{};
};

struct Cell {
  Column column;
  Timestamp timestamp = 0;
  std::string value;

  [[nodiscard]] CellView view() const { return {column.family, column.qualifier, timestamp, value}; }
  bool operator==(const Cell&) const = default;
};

}  // namespace cellar
