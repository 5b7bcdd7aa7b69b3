#pragma once

#include "service/sites/merger.h"
#include "service/sites/peer.h"

// A restored store may hold keys that the other sites have since deleted and forgotten. Its guide has had all that the
// store held at the end of some epoch, so if the guide's clock of a key has none of the actors up to then, their writes
// were all removed.
namespace cellar::sites {

// Drops those writes from every key. It keeps what was written in later epochs, and can be run again.
Task<> Purge(const Context& context, Merger& merger, Peer& guide, uint64_t epoch);

Task<> AnswerClocks(const Context& context, const pb::Request& request, pb::Reply& reply);

}  // namespace cellar::sites
