#include "net/address.h"

#include <charconv>

#include "base/error.h"

namespace cellar::net {

Address Address::Parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const std::string_view port = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  Address address{std::string(host)};
  const auto [end, failure] = std::from_chars(port.data(), port.data() + port.size(), address.port);
  if (host.empty() || failure != std::errc() || end != port.data() + port.size()) {
    throw Error(Code::kInvalidArgument, "{} is not an address; write HOST:PORT, such as 127.0.0.1:9090", Quoted(text));
  }
  return address;
}

std::string Address::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

}  // namespace cellar::net
