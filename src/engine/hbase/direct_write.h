#pragma once

#include "engine/hbase/pending_write.h"

namespace cellar::hbase {

// Whether SendDirectly() can take the second along with the first.
bool FoldsDirectly(const PendingWrite& first, const PendingWrite& second);

// Has HBase apply the writes as they are, in one action, and gives each its result. Throws if they fail.
Task<> SendDirectly(const WriteGroup& group);

}  // namespace cellar::hbase
