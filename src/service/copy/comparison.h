#pragma once

#include <functional>

#include "service/copy/batches.h"

namespace cellar::copy {

// Reads a table from both stores, and returns what the source holds. Throws kRefused at the first difference. A cell
// that only one side has is none if its time is up, as the two are not read at one instant.
Task<Tally> Compare(Engine& source, Engine& destination, const TableSchema& schema,
                    const std::function<void(const Tally&)>& watcher);

}  // namespace cellar::copy
