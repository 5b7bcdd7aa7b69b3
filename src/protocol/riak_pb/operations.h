#pragma once

#include "crdt/operation.h"
#include "riak.pb.h"

namespace cellar::riak_pb {

// Moves the strings out of `op`. Throws kInvalidArgument.
crdt::Operation TakeOperation(pb::DtOp& op);

pb::MapField::MapFieldType FieldTypeOf(crdt::Kind kind);

}  // namespace cellar::riak_pb
