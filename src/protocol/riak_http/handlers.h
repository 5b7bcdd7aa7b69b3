#pragma once

#include "protocol/riak_http/call.h"

// One function for each route, by the file that has it.
namespace cellar::riak_http {

// server.cc
Task<> Ping(const Call& call);

}  // namespace cellar::riak_http
