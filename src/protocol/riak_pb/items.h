#pragma once

#include <cstdint>
#include <string_view>

namespace cellar::riak_pb {

// Where a message has lists. Those that matter are named after their messages.
enum class Layout : uint8_t { kFlat, kPutReq, kSetPropsReq, kUpdateReq, kOp, kMapOp, kMapUpdate };

// How many strings and messages decoding would make, found without making any: two bytes can stand for each. Throws
// kInvalidArgument if the bytes are malformed, and kTooLarge if maps are nested too deep.
size_t CountItems(std::string_view message, Layout layout);

}  // namespace cellar::riak_pb
