#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/write.h"

namespace cellar {

// Adds to a counter only if the result is within the bounds, which are included. See docs/retries.md.
struct BoundedIncrement {
  Column column;
  int64_t amount = 0;
  std::optional<int64_t> minimum{};
  std::optional<int64_t> maximum{};
  // Otherwise the counter is 8 bytes, big-endian.
  bool decimal_text = false;
  std::optional<int64_t> ttl_ms{};
};

// It is a write like any other, so that pipelined ones share a sync. Throws kInvalidArgument or kTooLarge.
RowWrite BoundedWrite(std::string row, BoundedIncrement increment, std::optional<std::string_view> token);

// The counter after such a write, whether or not it applied.
int64_t BoundedValue(const WriteResult& result);

}  // namespace cellar
