#pragma once

#include "net/connection.h"

namespace cellar {
struct Services;
}

namespace cellar::rest {

// Serves HBase's REST API on one connection.
Task<> Serve(net::Connection& connection, Services& services);

}  // namespace cellar::rest
