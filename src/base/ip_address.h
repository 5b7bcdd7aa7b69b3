#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cellar {

// An IPv4 address is held in its IPv6 form, so it is the same whichever kind of socket it came by.
struct IpAddress {
  static std::optional<IpAddress> Parse(const std::string& text);

  [[nodiscard]] bool is_v4() const;
  [[nodiscard]] bool is_loopback() const;
  // With all but the first `bits` of the 128 cleared.
  [[nodiscard]] IpAddress Prefix(size_t bits) const;
  [[nodiscard]] std::string text() const;

  auto operator<=>(const IpAddress&) const = default;

  std::array<uint8_t, 16> bytes{};
};

struct IpRange {
  // From an address, or ADDRESS/BITS. Throws kInvalidArgument.
  static IpRange Parse(std::string_view text);

  [[nodiscard]] bool Contains(const IpAddress& address) const { return address.Prefix(bits) == first; }
  [[nodiscard]] std::string text() const;

  auto operator<=>(const IpRange&) const = default;

  IpAddress first;
  size_t bits = 0;
};

// By the name alone, without looking it up.
bool IsLoopbackHost(const std::string& host);

}  // namespace cellar
