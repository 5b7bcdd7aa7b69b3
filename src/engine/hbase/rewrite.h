#pragma once

#include "engine/hbase/pending_write.h"

namespace cellar::hbase {

enum class Rewritten : uint8_t {
  kDone,         // Each write has its result.
  kContended,    // Others kept changing the row, and nothing was written.
  kNotTogether,  // Nothing was written, as the writes have to go one by one.
};

// Reads a row, works out the group's writes in the gateway, and stores the outcome on condition that what it read is
// unchanged. That is how HBase is given the writes that it has no call for.
//
// In Cellar's own tables every write takes this way. There the fence alone guards the row, and its logical time dates
// the cells, so no clock decides their order.
//
// It ends kContended only if `may_give_up`. Throws if the writes all fail. After kOutcomeUnknown, those with tokens can
// be tried again.
Task<Rewritten> Rewrite(const WriteGroup& group, bool may_give_up);

}  // namespace cellar::hbase
