#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "net/credentials.h"
#include "net/tls.h"
#include "service/access/users.h"

namespace cellar {

struct SecurityOptions {
  // Empty if anyone who can connect may do anything.
  std::string users_file;
  // Without a certificate there is no TLS.
  net::TlsFiles tls;
  std::chrono::seconds login_timeout{};
  bool allows_anyone = false;
  bool takes_clear_passwords = false;
};

// What the files hold.
struct Security {
  // Throws kInvalidArgument.
  static Security Load(const SecurityOptions& options);

  std::optional<Users> users;
  std::optional<net::TlsContext> tls;
};

// Throws kRefused if other machines could reach the listener and do as they like, unless that is meant.
void RefuseExposure(const SecurityOptions& options, const std::string& listener, const net::Address& address);

// The commands under `cellar users`.
void PrintPasswordHash();
void PrintUsers(const std::string& path);

}  // namespace cellar
