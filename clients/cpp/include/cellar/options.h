#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

namespace cellar::inline client {

// The files are PEM, and naming any turns TLS on. The server's certificate and name are always checked.
struct TlsOptions {
  bool enabled = false;
  // The authorities to trust, in place of the system's.
  std::string ca_file{};
  // For a server that knows its user by this. The key may be in the certificate's file.
  std::string certificate_file{};
  std::string key_file{};
};

struct ClientOptions {
  // HOST:PORT of each server of one cluster. The client keeps to one, and moves to the next when that fails.
  std::vector<std::string> servers{"127.0.0.1:9090"};

  std::string user{};
  std::string password{};
  TlsOptions tls{};
  // Sends the password to another machine even without TLS.
  bool send_clear_password = false;

  // Cellar takes any combination. HBase's gateway takes only the one it was started with, by default neither.
  bool framed = false;
  bool compact = false;

  // To connect to one address, and again for its greeting. Looking up a host name is the system resolver's to limit.
  std::chrono::milliseconds connect_timeout{5'000};
  // For one attempt to send its request and receive the whole reply.
  std::chrono::milliseconds call_timeout{30'000};

  // After a call's first attempt. The pause doubles from the first to the longest, less up to half at random.
  int max_retries = 10;
  std::chrono::milliseconds first_backoff{20};
  std::chrono::milliseconds longest_backoff{2'000};

  // How often Table::Update starts over before it throws Unavailable.
  int max_update_conflicts = 1'000;
  // Each call in progress and each open scan has a connection of its own. This many are kept for later calls.
  size_t max_idle_connections = 64;
};

}  // namespace cellar::inline client
