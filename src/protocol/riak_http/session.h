#pragma once

#include "net/connection.h"
#include "net/login_watch.h"

namespace cellar {
struct Services;
}

namespace cellar::riak_http {

// Serves Riak's HTTP API on one connection.
Task<> Serve(net::Connection& connection, Services& services, net::LoginWatch& login);

}  // namespace cellar::riak_http
