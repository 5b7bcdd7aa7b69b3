// Workloads over HBase's Thrift 2 service, framed and binary. Keys are chosen uniformly.
#pragma once

#include <memory>

#include "loadgen/options.h"
#include "loadgen/workload.h"

namespace cellar::bench::thrift2 {

// Drops the table, creates it and writes every row, 100 to a call. The other workloads need it to have run.
std::unique_ptr<Workload> NewLoad(const Options& options);

// Reads a whole row.
std::unique_ptr<Workload> NewGet(const Options& options);

// Reads 100 consecutive rows in one call.
std::unique_ptr<Workload> NewScan(const Options& options);

// Reads 100 consecutive rows in one call that has a PrefixFilter and no bounds.
std::unique_ptr<Workload> NewPrefixScan(const Options& options);

// Scans 1,000 consecutive rows in one call, with a SingleColumnValueFilter that keeps ten.
std::unique_ptr<Workload> NewValueScan(const Options& options);

// Overwrites every cell of a row.
std::unique_ptr<Workload> NewPut(const Options& options);

// Adds one to one of `options.rows` counters, each in a row of its own.
std::unique_ptr<Workload> NewIncrement(const Options& options);

// Adds one to the same counter from every connection.
std::unique_ptr<Workload> NewHotIncrement(const Options& options);

// Each connection advances a cell of its own, on condition that it still holds the last value written.
std::unique_ptr<Workload> NewCheckAndPut(const Options& options);

}  // namespace cellar::bench::thrift2
