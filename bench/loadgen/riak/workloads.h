// Workloads over Riak's data types. `rows` is the number of keys, which are chosen uniformly. Each workload has a
// bucket of its own, named after `table`, and loads what it needs.
#pragma once

#include <memory>

#include "loadgen/options.h"
#include "loadgen/workload.h"

namespace cellar::bench::riak {

// These use HTTP.
std::unique_ptr<Workload> NewIncrement(const Options& options);
std::unique_ptr<Workload> NewHotIncrement(const Options& options);
std::unique_ptr<Workload> NewCounterFetch(const Options& options);
// Adds a new member to one of many sets.
std::unique_ptr<Workload> NewSetAdd(const Options& options);
// Increments a counter, assigns a register and adds a new member to a set, all in one map.
std::unique_ptr<Workload> NewMapUpdate(const Options& options);
// Adds one of a set's ten members again, since new ones would soon make it a large set.
std::unique_ptr<Workload> NewSmallSetAdd(const Options& options);
// Adds a new member at a random place in a set of at least a million.
std::unique_ptr<Workload> NewLargeSetAdd(const Options& options);

std::unique_ptr<Workload> NewProtobufIncrement(const Options& options);
std::unique_ptr<Workload> NewProtobufHotIncrement(const Options& options);

}  // namespace cellar::bench::riak
