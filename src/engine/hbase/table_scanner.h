#pragma once

#include <memory>

#include "engine/engine.h"
#include "engine/hbase/cluster.h"

namespace cellar::hbase {

// Callable from any executor. Rows that are read ahead stay between fetches only while `read_ahead` has room.
std::unique_ptr<Scanner> OpenTableScanner(Cluster& cluster, Budget& read_ahead, const TableName& table, Scan scan);

}  // namespace cellar::hbase
