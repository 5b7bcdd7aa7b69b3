#pragma once

#include <span>

#include "engine/hbase/cluster.h"

namespace cellar::hbase {

// As Engine::Read(). Callable from any executor.
Task<> ReadRows(Cluster& cluster, const TableName& table, std::span<const Get> gets, RowSink& sink);

}  // namespace cellar::hbase
