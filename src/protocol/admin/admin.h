#pragma once

#include "net/connection.h"
#include "net/login_watch.h"
#include "service/services.h"

namespace cellar::admin {

// Serves the admin port on one connection.
Task<> Serve(net::Connection& connection, Services& services, net::LoginWatch& login);

}  // namespace cellar::admin
