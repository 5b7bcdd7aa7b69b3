#pragma once

#include "net/server.h"

namespace cellar::net {

// Serves a connection so that it cannot hold up the small calls of its thread's other connections. While it is new, or
// is moving many bytes or pieces, it waits in a line, which gets a little time between two looks at the others.
Task<> ServeTakingTurns(Connection& connection, LoginWatch& login, const decltype(Handler::serve)& serve);

// Waits in that line once. Closing a connection costs as much as many small calls, and thousands can end together.
Task<> AwaitTurn();

}  // namespace cellar::net
