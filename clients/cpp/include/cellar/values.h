// Numbers as cell values: the 8 bytes of HBase's Bytes.toBytes, which increments also use.
// Negative ones do not sort in numeric order. For row keys, use keys.h.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cellar::inline client {

std::string EncodeInt64Value(int64_t number);
std::string EncodeDoubleValue(double number);

// These throw CodecError unless given 8 bytes.
int64_t DecodeInt64Value(std::string_view bytes);
double DecodeDoubleValue(std::string_view bytes);

}  // namespace cellar::inline client
