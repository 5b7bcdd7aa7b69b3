#pragma once

#include <string_view>

#include "protocol/riak_http/call.h"

namespace cellar::riak_http {

// What the session does before it calls a handler.
enum class Needs : uint8_t {
  kNothing,
  // Only the body.
  kBody,
  // The bucket's properties are found, and the parameters that tune Riak checked against them.
  kBucket,
  // Also the body, with gzip undone, and admitted as JSON.
  kBucketAndBody,
  // Also the body, exactly as it was sent.
  kBucketAndValue,
};

struct Route {
  // Separated by ", ".
  std::string_view methods;
  // Segments after the first slash. TYPE, BUCKET, KEY, INDEX, FIRST and LAST are any one, a first `~` is types/TYPE or
  // nothing, and a last `...` any number more.
  std::string_view pattern;
  std::string_view operation;  // Its name in metrics and logs.
  Task<> (*handler)(const Call&);
  Needs needs;
};

struct Routing {
  // Null if there is none.
  const Route* route = nullptr;
  Names names{};
  // Without a route: the methods that the path does have.
  std::string allowed{};
};

// Throws kInvalidArgument for a badly encoded name.
Routing FindRoute(std::string_view method, std::string_view path);
monitor::Operation& OperationOf(const Route& route);

}  // namespace cellar::riak_http
