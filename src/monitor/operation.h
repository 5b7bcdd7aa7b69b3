#pragma once

#include <string_view>
#include <vector>

#include "base/error.h"
#include "monitor/log.h"
#include "monitor/tally.h"

namespace cellar::monitor {

// One kind of request of one protocol, and what is known of those since the start.
struct Operation {
  struct Failures {
    std::atomic<uint64_t> count = 0;
    Throttle lines;
  };

  const std::string_view protocol;
  const std::string_view name;
  Histogram times{};
  std::array<Failures, kCodeCount> failures{};
  Throttle slow_lines{};
};

// Makes it if need be. The names must last for ever, and never come from a client. It takes a lock, so a protocol
// looks up all of its own before it serves.
Operation& OperationNamed(std::string_view protocol, std::string_view name);
// For each row of a protocol's table, by its member `operation`.
template <typename Rows>
std::vector<Operation*> OperationsOf(std::string_view protocol, const Rows& rows) {
  std::vector<Operation*> operations;
  operations.reserve(rows.size());
  for (const auto& row : rows) operations.push_back(&OperationNamed(protocol, row.operation));
  return operations;
}

// Of every protocol, whether or not they have been used, sorted.
std::vector<const Operation*> AllOperations();

}  // namespace cellar::monitor
