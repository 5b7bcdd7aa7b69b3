#pragma once

#include <cellar/client.h>

namespace cellar::rows {

// For each of these rows, just written, how many of its cells a read does not find. A cell with an old timestamp loses
// to a later delete, to newer versions and to a TTL.
std::vector<size_t> CountHiddenCells(const Table& table, const std::vector<RowValues>& rows);

}  // namespace cellar::rows
