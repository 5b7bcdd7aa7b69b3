#include "cellar/values.h"

#include <bit>

#include "cellar/errors.h"

namespace cellar::inline client {

std::string EncodeInt64Value(int64_t number) {
  std::string bytes;
  for (int shift = 56; shift >= 0; shift -= 8) bytes.push_back(static_cast<char>(number >> shift));
  return bytes;
}

std::string EncodeDoubleValue(double number) { return EncodeInt64Value(std::bit_cast<int64_t>(number)); }

int64_t DecodeInt64Value(std::string_view bytes) {
  if (bytes.size() != sizeof(int64_t)) throw CodecError("a number has 8 bytes, not " + std::to_string(bytes.size()));
  uint64_t bits = 0;
  for (const char byte : bytes) bits = bits << 8 | static_cast<uint8_t>(byte);
  return static_cast<int64_t>(bits);
}

double DecodeDoubleValue(std::string_view bytes) { return std::bit_cast<double>(DecodeInt64Value(bytes)); }

}  // namespace cellar::inline client
