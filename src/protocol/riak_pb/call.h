#pragma once

#include <string>

#include "monitor/record.h"
#include "protocol/riak_pb/reply.h"
#include "protocol/riak_pb/request.h"
#include "riak.pb.h"
#include "service/access/user_services.h"

namespace cellar::riak_pb {

// What a handler works with.
struct Call {
  // For the pauses of a long read.
  void StopIfAbandoned() const {
    if (connection.IsAbandoned()) throw net::Disconnected();
  }

  UserServices& services;
  net::Connection& connection;
  Request& request;
  Reply& reply;
  std::string& client_id;
  monitor::Record& record;
};

inline void SendPair(Reply& reply, int field, std::string_view key, std::string_view value) {
  const Reply::Nested pair = reply.Open(field);
  reply.Bytes(pb::RpbPair::kKeyFieldNumber, key);
  reply.Bytes(pb::RpbPair::kValueFieldNumber, value);
  reply.Close(pair);
}

template <typename Message>
std::string TypeOf(const Message& request) {
  if constexpr (requires { request.has_type(); }) {
    if (request.has_type()) return request.type();
  }
  return std::string(kDefaultBucketType);
}

template <typename Message>
BucketName BucketOf(const Message& request) {
  return {TypeOf(request), request.bucket()};
}

// Only a write may leave out the key, and is given a new one.
template <typename Message>
KeyName KeyOf(const Message& request) {
  return {BucketOf(request), request.has_key() ? request.key() : GenerateKey()};
}

}  // namespace cellar::riak_pb
