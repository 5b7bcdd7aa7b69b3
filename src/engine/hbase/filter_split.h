#pragma once

#include <optional>
#include <vector>

#include "model/filter/filter.h"
#include "model/read.h"

namespace cellar::hbase {

// What a region server can do of a filter without departing from its plain meaning.
struct FilterSplit {
  enum class Read : uint8_t { kGet, kScan };

  // A scan must visit only the rows of RowsToVisit().
  static FilterSplit Of(const Filter& filter, Read read);

  // To be joined by AND, in this order.
  std::vector<Filter> for_server;
  // If so, those and the row limit are the whole filter. If not, they only drop cells that make no difference to it,
  // and the gateway has to evaluate it on the rest.
  bool is_exact = true;
  int64_t row_limit = kUnlimited;
  // If set, the gateway needs only one version of so many of the columns that remain in each family.
  std::optional<int64_t> columns_needed;
};

}  // namespace cellar::hbase
