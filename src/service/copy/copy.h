#pragma once

#include <functional>
#include <string_view>

#include "service/copy/batches.h"
#include "service/copy/plan.h"

// Copies tables from one store to another, of either kind.
namespace cellar::copy {

using Watcher = std::function<void(std::string_view doing, const TableName& table, const Tally& so_far)>;

struct Outcome {
  bool was_resumed = false;
  Tally written{};  // By this call.
  Tally verified{};
};

// Begins the copy, or goes on with it, and then compares all of it. Nothing else may write to its tables meanwhile.
Task<Outcome> Copy(Engine& source, Engine& destination, const Plan& plan, const Watcher& watcher);

// Empties the tables of an unfinished copy, and returns how many there were.
Task<size_t> Abandon(Engine& destination);

// For a server that is starting. Throws kRefused if the store holds half a copy. Of a cluster, which goes on serving
// during a copy of some tables, it only warns unless the data types are among them.
Task<> RequireNoUnfinishedCopy(Engine& engine, bool is_cluster);

}  // namespace cellar::copy
