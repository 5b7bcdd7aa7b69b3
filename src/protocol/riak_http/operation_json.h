#pragma once

#include <string_view>

#include "service/keys/data_types.h"

namespace cellar::riak_http {

// Reads the body of a data type update, in Riak's form or the short one. Throws kInvalidArgument or kTooLarge.
DataTypes::Request ParseUpdate(crdt::Kind kind, std::string_view json);

}  // namespace cellar::riak_http
