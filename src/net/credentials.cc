#include "net/credentials.h"

#include "base/error.h"
#include "base/ip_address.h"
#include "base/scalars.h"

namespace cellar::net {

void Credentials::RequireSafeRouteTo(const Address& server) const {
  if (user.empty() || uses_tls() || allows_clear_password || IsLoopbackHost(server.host)) return;
  throw Error(Code::kRefused, "the password would reach {} in the clear, so it was not sent; use TLS", server.text());
}

std::string Credentials::HeaderFor(const Address& server) const {
  RequireSafeRouteTo(server);
  return user.empty() ? "" : fmt::format("Authorization: Basic {}\r\n", Base64(user + ':' + password));
}

}  // namespace cellar::net
