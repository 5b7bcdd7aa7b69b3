#pragma once

#include "engine/hbase/pending_write.h"

namespace cellar::hbase {

// Reads a row, works out the group's writes in the gateway, and stores the outcome on condition that what it read is
// unchanged. That is how HBase is given the writes that it has no call for.
//
// In Cellar's own tables every write takes this way. There the fence alone guards the row, and its logical time dates
// the cells, so no clock decides their order.
//
// Gives each write its result and returns true or, if `may_give_up` and others keep changing the row, returns false.
// Throws if they all fail. After kOutcomeUnknown, those with tokens can be tried again.
Task<bool> Rewrite(const WriteGroup& group, bool may_give_up);

}  // namespace cellar::hbase
