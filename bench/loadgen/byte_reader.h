#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace cellar::bench {

class EndsTooEarly : public std::runtime_error {
 public:
  EndsTooEarly() : std::runtime_error("a reply ends too early") {}
};

class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  std::string_view Take(size_t bytes) {
    if (bytes > rest_.size()) throw EndsTooEarly();
    const std::string_view taken = rest_.substr(0, bytes);
    rest_.remove_prefix(bytes);
    return taken;
  }

  uint8_t Byte() { return static_cast<uint8_t>(Take(1).front()); }

  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint64_t byte = Byte();
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    throw std::runtime_error("a reply has a malformed number");
  }

 private:
  std::string_view rest_;
};

}  // namespace cellar::bench
