#pragma once

#include "loadgen/workload.h"

namespace cellar::bench::table {

// Adds each workload on rows: as NAME over Thrift 2, as thrift1-NAME, as rest-NAME, and on Riak's objects as riak-NAME
// and pb-NAME. `load` drops the table, creates it and writes every row. The others need it to have run.
Workloads WithWorkloads(Workloads all);

}  // namespace cellar::bench::table
