// The workloads that only Thrift 2 has. They need the table that `load` makes.
#pragma once

#include <memory>

#include "loadgen/options.h"
#include "loadgen/workload.h"

namespace cellar::bench::thrift {

// Reads 100 consecutive rows in one call that has a PrefixFilter and no bounds.
std::unique_ptr<Workload> NewPrefixScan(const Options& options);

// Scans 1,000 consecutive rows in one call, with a SingleColumnValueFilter that keeps ten.
std::unique_ptr<Workload> NewValueScan(const Options& options);

// Adds one to one of `options.rows` counters, each in a row of its own.
std::unique_ptr<Workload> NewIncrement(const Options& options);

// Adds one to the same counter from every connection.
std::unique_ptr<Workload> NewHotIncrement(const Options& options);

// Each connection advances a cell of its own, on condition that it still holds the last value written.
std::unique_ptr<Workload> NewCheckAndPut(const Options& options);

}  // namespace cellar::bench::thrift
