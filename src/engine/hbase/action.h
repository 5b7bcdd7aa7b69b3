#pragma once

#include <absl/container/inlined_vector.h>

#include <optional>
#include <string>

#include "engine/hbase/cell_block.h"

namespace cellar::hbase {

// Work on one row that a Multi call can carry: mutations that apply atomically, a get, or first one and then the other.
// The messages are serialized.
struct Action {
  std::string_view row;
  absl::InlinedVector<std::string, 1> mutations{};
  std::string cells{};  // Those of the mutations, in order.
  std::string condition{};
  std::string get{};
  size_t expected_reply_bytes = 0;
  // A get by itself fails with kTooLarge if its reply is longer.
  size_t reply_bytes_max = 0;
  // It is then sent again even if it may have been applied.
  bool is_repeatable = false;

  bool applied = false;
  // What its increments or appends left.
  Cells accumulated{};
  // Absent if the get after some mutations failed.
  std::optional<Cells> found{};
  bool exists = false;

  [[nodiscard]] bool writes() const { return !mutations.empty(); }
};

}  // namespace cellar::hbase
