#pragma once

#include <boost/json/value.hpp>
#include <string>

#include "net/http.h"
#include "net/http_target.h"
#include "service/services.h"

namespace cellar::admin {

// What a handler works with. Unless it sets another status or throws, the answer is 200.
struct Call {
  // Brings the request's body into memory, where it stays until the handler returns.
  [[nodiscard]] Task<std::string_view> ReadBody() const;
  // Also tells browsers to keep the reply to themselves, and not for long.
  void SetContentType(std::string_view type) const;
  void SetJson(const boost::json::value& json) const;

  Services& services;
  net::Connection& connection;
  net::HttpRequest& request;
  net::HttpResponse& response;
  const net::HttpTarget& target;
  // What the star in the route's path stands for, decoded.
  std::string name;
  Spool& body_spool;
  Lease& memory;  // Its share of the memory for requests.
};

}  // namespace cellar::admin
