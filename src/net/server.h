#pragma once

#include <functional>
#include <memory>

#include "net/connection.h"

namespace cellar::net {

// Serves one connection, whose first bytes have arrived, until it ends.
using Handler = std::function<Task<>(Connection&)>;

// The listeners, and the network threads that share their connections.
class Server {
 public:
  struct Options {
    size_t threads = 1;
    // One more is closed as soon as it is accepted.
    size_t connections_max = 0;
  };

  Server(Options options, const Resources& resources);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  // Returns the address that it got, which tells the port if 0 was asked for. Throws kUnavailable.
  Address Listen(monitor::Port& port, const Address& address, Handler handler);

  // Serves until SIGTERM or SIGINT. Then it calls `on_stop`, stops accepting, gives the calls that have arrived some
  // seconds to finish, and returns.
  void Run(const std::function<void()>& on_stop);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace cellar::net
