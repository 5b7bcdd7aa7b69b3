#pragma once

#include <exception>
#include <span>
#include <vector>

#include "engine/hbase/action.h"
#include "engine/hbase/locations.h"
#include "engine/hbase/rpc_connection.h"

namespace cellar::hbase {

// One attempt at an action.
struct Submission {
  Action& action;
  const Location& location;
  Deadline deadline;
  // It then has a call to itself, so that a failure is its own.
  bool is_alone = false;

  std::exception_ptr failure{};
  // The failure hit others too, and may be the fault of any of them.
  bool shares_failure = false;
  Countdown done{};
};

// Sends actions for the regions of one server in one call, and gives each its outcome or failure.
//
// Every write is atomic for HBase, which can fail any other batch after applying part of it. Unconditional writes to
// one region are atomic together, and so share one record of the log.
//
// Returns about how large each action's reply was: their average, or all of a reply that had to be thrown away.
Task<size_t> SendTogether(Connections& connections, std::span<Submission*> submissions);

}  // namespace cellar::hbase
