#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace cellar::bench::thrift {

inline uint64_t LoadBigEndian(std::string_view bytes) {
  uint64_t value = 0;
  for (const char byte : bytes) value = (value << 8) | static_cast<uint8_t>(byte);
  return value;
}

inline void StoreBigEndian(uint64_t value, std::span<char> bytes) {
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte, value >>= 8) *byte = static_cast<char>(value);
}

}  // namespace cellar::bench::thrift
