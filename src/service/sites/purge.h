#pragma once

#include "service/sites/merger.h"
#include "service/sites/peer.h"

// A restored store may hold keys that the other sites have since deleted and forgotten. Its guide has had all that the
// store inherited, so an inherited actor that the guide's clock of a key does not cover is one whose writes were all
// removed.
namespace cellar::sites {

// Drops those writes from every key. It keeps what was written since the restore, and can be run again.
Task<> Purge(const Context& context, Merger& merger, Peer& guide);

Task<> AnswerClocks(const Context& context, const pb::Request& request, pb::Reply& reply);

}  // namespace cellar::sites
