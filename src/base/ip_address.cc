#include "base/ip_address.h"

#include <absl/strings/match.h>
#include <arpa/inet.h>

#include <algorithm>

#include "base/error.h"
#include "base/scalars.h"

namespace cellar {
namespace {

constexpr size_t kAllBits = 128;
constexpr std::array<uint8_t, 12> kV4Prefix = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};

}  // namespace

std::optional<IpAddress> IpAddress::Parse(const std::string& text) {
  if (text.find('\0') != std::string::npos) return std::nullopt;
  IpAddress address;
  const std::string v6 = text.find(':') == std::string::npos ? "::ffff:" + text : text;
  return ::inet_pton(AF_INET6, v6.c_str(), address.bytes.data()) == 1 ? std::optional(address) : std::nullopt;
}

bool IpAddress::is_v4() const { return std::equal(kV4Prefix.begin(), kV4Prefix.end(), bytes.begin()); }

bool IpAddress::is_loopback() const {
  return is_v4() ? bytes[kV4Prefix.size()] == IN_LOOPBACKNET : std::ranges::equal(bytes, in6addr_loopback.s6_addr);
}

IpAddress IpAddress::Prefix(size_t bits) const {
  IpAddress prefix = *this;
  for (uint8_t& byte : prefix.bytes) {
    const size_t kept = std::min<size_t>(bits, 8);
    byte &= 0xff00 >> kept;
    bits -= kept;
  }
  return prefix;
}

std::string IpAddress::text() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return ::inet_ntop(is_v4() ? AF_INET : AF_INET6, &bytes[is_v4() ? kV4Prefix.size() : 0], text.data(), text.size());
}

IpRange IpRange::Parse(std::string_view text) {
  const size_t slash = text.find('/');
  const std::string host(text.substr(0, slash));
  const std::optional<IpAddress> first = IpAddress::Parse(host);
  if (!first) {
    throw Error(Code::kInvalidArgument, "{} is not an IP address or a range, such as 10.0.0.7 or 10.0.0.0/24",
                Quoted(text));
  }
  if (slash == std::string_view::npos) return {*first, kAllBits};
  const int64_t most = host.find(':') == std::string::npos ? 32 : kAllBits;
  const int64_t bits = ParseNumber("the length of a range's prefix", text.substr(slash + 1));
  if (bits < 0 || bits > most) throw Error(Code::kInvalidArgument, "{} must end in /0 to /{}", Quoted(text), most);
  const IpRange range{*first, kAllBits - most + bits};
  if (!range.Contains(*first)) {
    throw Error(Code::kInvalidArgument, "{} could be one address or many; write {} or {}/{}", Quoted(text), host,
                first->Prefix(range.bits).text(), bits);
  }
  return range;
}

std::string IpRange::text() const {
  return fmt::format("{}/{}", first.text(), first.is_v4() ? bits - (kV4Prefix.size() * 8) : bits);
}

bool IsLoopbackHost(const std::string& host) {
  const std::optional<IpAddress> address = IpAddress::Parse(host);
  return address ? address->is_loopback() : absl::EqualsIgnoreCase(host, "localhost");
}

}  // namespace cellar
