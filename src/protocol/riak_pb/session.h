#pragma once

#include "net/connection.h"
#include "net/login_watch.h"

namespace cellar {
struct Services;
}

namespace cellar::riak_pb {

// Serves Riak's protobuf API, one call after another, until the client has finished.
Task<> Serve(net::Connection& connection, Services& services, net::LoginWatch& login);

// All that is sent to a client whose connection cannot be kept.
std::string Refusal(std::string_view reason);

}  // namespace cellar::riak_pb
