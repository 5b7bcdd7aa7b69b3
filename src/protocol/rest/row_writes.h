#pragma once

#include <vector>

#include "model/write.h"
#include "protocol/rest/bodies.h"
#include "protocol/rest/row_path.h"

// Turns requests into the model's writes. These throw kInvalidArgument.
namespace cellar::rest {

// The values of the parameter `check`.
enum class Check : uint8_t { kNone, kPut, kDelete, kIncrement, kAppend };

// The row of a write's path, which may not be a range.
std::string OneKey(const RowPath& path);

Check ParseCheck(std::string_view text);

// Takes the keys, columns and timestamps that the rows leave out from the path. With a check there is one write.
std::vector<RowWrite> WritesOf(std::vector<GivenRow> rows, RowPath path, Check check);

// For a DELETE of this path. It has no changes if the time range is empty. For a range with no end it leaves out
// the versions dated in the future.
RowWrite DeleteOf(const RowPath& path);

}  // namespace cellar::rest
