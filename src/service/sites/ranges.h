#pragma once

#include <optional>

#include "service/sites/packer.h"
#include "service/sites/peer.h"

namespace cellar::sites {

// Copies a large key to the peer, and notes in the parcel how far that brings it. Returns the outcome of the last range
// sent, or nothing if the key is being deleted.
Task<std::optional<pb::Outcome>> SendRanges(const Context& context, Peer& peer, Parcel& parcel);

}  // namespace cellar::sites
