#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace cellar::fuzz {

// This program links its own net::ClientLoop, which has no sockets, so no address in an input is ever dialled. It has
// no thread either: whoever posts work runs it, and then its timers, without a wait.

struct Answer {
  std::string bytes;
  // The server then closes the connection, once the client has nothing else to do.
  bool hangs_up = false;
};

// Stands for every server. It takes one write of the client.
inline std::function<Answer(std::string_view written)> unplugged_server;

}  // namespace cellar::fuzz
