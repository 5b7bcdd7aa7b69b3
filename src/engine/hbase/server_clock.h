#pragma once

#include "engine/hbase/pending_write.h"

namespace cellar::hbase {

// The time by the region server of the group's row. It costs a write to that family, which leaves nothing to see.
Task<Timestamp> ReadServerClock(const WriteGroup& group, const std::string& family);

}  // namespace cellar::hbase
