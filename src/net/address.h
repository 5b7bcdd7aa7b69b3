#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cellar::net {

struct Address {
  // From HOST:PORT, with an IPv6 host in brackets. Throws kInvalidArgument.
  static Address Parse(std::string_view text);
  [[nodiscard]] std::string text() const;

  std::string host;
  uint16_t port = 0;
};

}  // namespace cellar::net
