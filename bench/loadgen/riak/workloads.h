// Workloads over Riak's data types. `rows` is the number of keys, which are chosen uniformly. Each workload has a
// bucket of its own, named after `table`, and loads what it needs.
#pragma once

#include "loadgen/workload.h"

namespace cellar::bench::riak {

// Adds each twice: as riak-NAME over HTTP, and as pb-NAME over protobuf.
Workloads WithWorkloads(Workloads all);

}  // namespace cellar::bench::riak
