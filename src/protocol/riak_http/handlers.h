#pragma once

#include "protocol/riak_http/call.h"

// One function for each route, by the file that has it.
namespace cellar::riak_http {

// data_types.cc
Task<> GetDataType(const Call& call);
Task<> UpdateDataType(const Call& call);
Task<> GetOldCounter(const Call& call);
Task<> UpdateOldCounter(const Call& call);

// objects.cc
Task<> GetObject(const Call& call);
Task<> PutObject(const Call& call);
Task<> DeleteObject(const Call& call);

// listings.cc
Task<> GetBuckets(const Call& call);
Task<> GetKeys(const Call& call);
Task<> QueryIndex(const Call& call);

// props.cc, for a bucket or else a type.
Task<> GetProps(const Call& call);
Task<> PutProps(const Call& call);
Task<> ResetProps(const Call& call);
// The JSON "props":{...}
std::string PropsMember(JsonProps props);

// server.cc
Task<> GetRoot(const Call& call);
Task<> Ping(const Call& call);
Task<> GetStats(const Call& call);
Task<> RefuseMapReduce(const Call& call);
Task<> RefuseSearch(const Call& call);

}  // namespace cellar::riak_http
