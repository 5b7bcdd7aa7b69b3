// Protobuf by its fields' numbers, which spares the load generator the server's definitions.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "loadgen/byte_reader.h"

namespace cellar::bench::protobuf {

std::string Bytes(int number, std::string_view bytes);
std::string Varint(int number, uint64_t value);

struct Field {
  int number = 0;
  uint64_t varint = 0;
  std::string_view bytes{};
};

// Reads in place. No reply has fields of a fixed width.
template <typename Visit>
void ForEachField(std::string_view message, Visit visit) {
  constexpr uint64_t kVarintType = 0;
  constexpr uint64_t kBytesType = 2;
  for (ByteReader reader(message); !reader.rest().empty();) {
    const uint64_t tag = reader.Varint();
    if (tag % 8 != kVarintType && tag % 8 != kBytesType) throw std::runtime_error("a reply is not valid protobuf");
    Field field{.number = static_cast<int>(tag / 8), .varint = reader.Varint()};
    if (tag % 8 == kBytesType) field.bytes = reader.Take(field.varint);
    visit(field);
  }
}

}  // namespace cellar::bench::protobuf
