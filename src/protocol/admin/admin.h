#pragma once

#include "net/connection.h"
#include "service/services.h"

namespace cellar::admin {

// Serves the admin port on one connection.
Task<> Serve(net::Connection& connection, Services& services);

}  // namespace cellar::admin
