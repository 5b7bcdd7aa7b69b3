#include "net/web_page_guard.h"

#include <absl/strings/match.h>

namespace cellar::net {
namespace {

// Not an address, and not a name that only this machine or its network can give out.
bool IsPublicDomain(std::string_view host) {
  if (host.starts_with('[')) return false;
  const std::string name(host.substr(0, host.find(':')));
  return name.find('.') != std::string::npos && name.find_first_not_of("0123456789.") != std::string::npos &&
         !absl::EndsWithIgnoreCase(name, ".localhost") && !absl::EqualsIgnoreCase(name, "localhost.localdomain");
}

bool IsLoopback(const Address& address) {
  return address.host.starts_with("127.") || address.host.starts_with("::ffff:127.") || address.host == "::1";
}

}  // namespace

bool MayComeFromWebPage(const HttpRequest& request, const Connection& connection) {
  return request.Header("origin") ||
         (IsPublicDomain(request.Header("host").value_or("")) && IsLoopback(connection.local_address()));
}

}  // namespace cellar::net
