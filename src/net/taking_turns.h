#pragma once

#include "net/server.h"

namespace cellar::net {

// Serves a connection so that it cannot hold up the small calls of its thread's other connections. While it is new, or
// is moving many bytes, it waits in a line, which gets a millisecond between two looks at the other connections.
Task<> ServeTakingTurns(Connection& connection, LoginWatch& login, const decltype(Handler::serve)& serve);

}  // namespace cellar::net
