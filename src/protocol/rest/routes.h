#pragma once

#include <span>
#include <string_view>

#include "monitor/client.h"
#include "protocol/rest/format.h"
#include "protocol/rest/handlers.h"

namespace cellar::rest {

// What a route makes of an Idempotency-Key.
enum class Tokens : uint8_t { kHonoured, kRefused, kNeedless };

struct Route {
  std::string_view method;
  // Segments after the first slash. `_` is any one, `*` one that ends in a star, `ROWS` one that can name rows, and a
  // last `...` any number more.
  std::string_view pattern;
  std::string_view operation;  // Its name in metrics and logs.
  Task<> (*handler)(const Call&);
  // Empty if the reply has no body to choose, or the request none to read.
  Formats replies;
  Formats bodies;
  Tokens tokens = method == "GET" ? Tokens::kNeedless : Tokens::kRefused;
};

// The routes of the resource at this path, one for each method, or none.
std::span<const Route> RoutesOf(std::span<const std::string_view> path);
monitor::Operation& OperationOf(const Route& route);

}  // namespace cellar::rest
