#include "cli/security.h"

#include <unistd.h>

#include <iostream>

#include "base/error.h"
#include "cli/secret.h"
#include "net/server.h"
#include "service/access/passwords.h"

namespace cellar {
namespace {

void PrintGrants(const User& user, std::string_view kind, const Grants::ByName& grants) {
  for (const auto& [name, rights] : grants)
    fmt::print("{}: {} on {} {}\n", user.name, NamesOf(rights), kind, Quoted(name));
}

}  // namespace

Security Security::Load(const SecurityOptions& options) {
  Security security;
  if (!options.users_file.empty()) security.users = Users::Load(options.users_file);
  if (!options.tls.certificate.empty()) security.tls = net::TlsContext::ForServer(options.tls);
  return security;
}

void RefuseExposure(const SecurityOptions& options, const std::string& listener, const net::Address& address) {
  if (!options.users_file.empty() || options.allows_anyone || net::ListensOnlyToLoopback(address)) return;
  throw Error(Code::kRefused,
              "--{} {} would let other machines read, change and delete everything; give --users FILE, or "
              "--allow-anyone if only those you trust can connect",
              listener, address.text());
}

void PrintPasswordHash() {
  const bool asks = ::isatty(STDIN_FILENO) != 0;
  const std::string password = asks ? AskPassword("Password: ") : ReadPassword(std::cin, "the input");
  if (asks && AskPassword("Again: ") != password) throw Error(Code::kInvalidArgument, "the two passwords differ");
  fmt::print("{}\n", HashPassword(password));
}

void PrintUsers(const std::string& path) {
  const Users users = Users::Load(path);
  for (const User& user : users.all()) {
    if (!user.password_hash.empty()) fmt::print("{}: known by a password\n", user.name);
    if (!user.certificate_name.empty())
      fmt::print("{}: known by the certificate {}\n", user.name, Quoted(user.certificate_name));
    for (const IpRange& range : user.addresses) fmt::print("{}: known to Thrift by {}\n", user.name, range.text());
    if (user.grants.server != Rights::kNone)
      fmt::print("{}: {} on the server\n", user.name, NamesOf(user.grants.server));
    PrintGrants(user, "namespace", user.grants.namespaces);
    PrintGrants(user, "table", user.grants.tables);
    PrintGrants(user, "bucket type", user.grants.bucket_types);
  }
}

}  // namespace cellar
