#pragma once

#include <string>

#include "net/address.h"

namespace cellar::net {

// Paths of PEM files, each of which may be empty.
struct TlsFiles {
  // The authorities that vouch for the other side. A client without any trusts the system's.
  std::string ca{};
  // This side's certificate, followed by any intermediate ones.
  std::string certificate{};
  // If empty, the key is in the certificate's file.
  std::string key{};
};

// How a client proves who it is, and learns who the server is.
struct Credentials {
  [[nodiscard]] bool uses_tls() const { return tls || !files.ca.empty() || !files.certificate.empty(); }

  // Throws kRefused if the password would go to another machine in the clear.
  void RequireSafeRouteTo(const Address& server) const;
  // A whole Authorization line for a request's head, or nothing without a user. Throws as RequireSafeRouteTo().
  [[nodiscard]] std::string HeaderFor(const Address& server) const;

  std::string user{};
  std::string password{};
  bool tls = false;
  TlsFiles files{};
  // For a network that is encrypted in some other way.
  bool allows_clear_password = false;
};

}  // namespace cellar::net
