#pragma once

#include "net/connection.h"

namespace cellar {
struct Services;
}

namespace cellar::riak_http {

// Serves Riak's HTTP API on one connection.
Task<> Serve(net::Connection& connection, Services& services);

}  // namespace cellar::riak_http
