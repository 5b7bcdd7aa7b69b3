#pragma once

#include "crdt/state.h"
#include "sites.pb.h"

namespace cellar::sites {

// Throws unless the key has a shape that this site's own writes could have given it, on which all its readers rely.
// `delta` is the key's, decoded, and its datatype is known to be that of its bucket type.
void ValidateArrived(const pb::Key& key, const crdt::Delta& delta);

}  // namespace cellar::sites
