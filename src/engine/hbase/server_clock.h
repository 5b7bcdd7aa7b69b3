#pragma once

#include "engine/hbase/pending_write.h"

namespace cellar::hbase {

// The time by the region server of the group's row. It costs a write to that family, which leaves nothing to see.
Task<Timestamp> ReadServerClock(const WriteGroup& group, const std::string& family);

// The gateway's time, or the cluster's if that is well ahead. HBase expires fences and the records of tokens by its own
// clock, so a gateway that lags would miss them. The group's table must take tokens.
Task<Timestamp> TimeNotBehindCluster(const WriteGroup& group);

}  // namespace cellar::hbase
