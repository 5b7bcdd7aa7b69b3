// Workloads over HBase's REST API. A row has one cell, and keys are chosen uniformly. The table's name ends in `_rest`,
// because a server's two gateways share their tables.
#pragma once

#include <memory>

#include "loadgen/options.h"
#include "loadgen/workload.h"

namespace cellar::bench::rest {

// Drops the table, creates it and writes every row, one to a call. The other workloads need it to have run.
std::unique_ptr<Workload> NewLoad(const Options& options);

// Overwrites a row's cell with a raw body.
std::unique_ptr<Workload> NewPut(const Options& options);

// Reads a row as JSON.
std::unique_ptr<Workload> NewGet(const Options& options);

}  // namespace cellar::bench::rest
