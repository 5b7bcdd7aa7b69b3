#pragma once

#include "protocol/riak_http/call.h"

// One function for each route, by the file that has it.
namespace cellar::riak_http {

// data_types.cc
Task<> GetDataType(const Call& call);
Task<> UpdateDataType(const Call& call);
Task<> GetOldCounter(const Call& call);
Task<> UpdateOldCounter(const Call& call);

// server.cc
Task<> Ping(const Call& call);

}  // namespace cellar::riak_http
