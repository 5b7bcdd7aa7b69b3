#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "net/connection.h"
#include "net/login_watch.h"
#include "net/tls.h"

namespace cellar::net {

struct Handler {
  // Serves one connection, whose first bytes have arrived, until it ends.
  std::function<Task<>(Connection&, LoginWatch&)> serve;
  // Whether a client that has asked nothing yet is a user, by its certificate or address.
  std::function<bool(const Channel&)> knows;
  // What tells a client the reason that its connection is not kept, if the protocol can before the client has spoken.
  std::function<std::string(std::string_view)> refusal{};
};

// Whether only this machine could reach a listener there. Throws kUnavailable for an unknown host.
bool ListensOnlyToLoopback(const Address& address);

// The listeners, and the network threads that share their connections.
class Server {
 public:
  struct Options {
    size_t threads = 1;
    // One more is refused as soon as it is accepted, unless its port has only a few.
    size_t connections_max = 0;
    // A connection that has been without a user for this long is closed, whatever it is doing.
    std::optional<std::chrono::seconds> login_timeout{};
  };

  Server(Options options, const Resources& resources);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  // Returns the address that it got, which tells the port if 0 was asked for. Throws kUnavailable.
  Address Listen(monitor::Port& port, const Address& address, Handler handler);

  // Connections that start from now on may use TLS, with this certificate.
  void UseTls(const TlsContext& context);

  // Callable from any thread.
  [[nodiscard]] size_t open_connections() const;

  // Calls `on_hangup` at each SIGHUP, and serves until SIGTERM or SIGINT. Then it calls `on_stop`, stops accepting,
  // gives the calls that have arrived some seconds to finish, and returns.
  void Run(const std::function<void()>& on_stop, const std::function<void()>& on_hangup);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace cellar::net
