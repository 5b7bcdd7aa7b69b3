#pragma once

#include <string>
#include <string_view>

namespace cellar::fuzz {

// Changes one field of a protobuf message, at any depth, and mends the lengths around it. It needs no schema: whatever
// parses as a message may be taken for one. libFuzzer's own mutations do the rest.
std::string Mutated(std::string_view message, unsigned seed);

// Whether it is well formed on the wire.
bool IsProtobuf(std::string_view bytes);

}  // namespace cellar::fuzz
