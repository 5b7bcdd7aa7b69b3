#include "protocol/admin/call.h"

#include <boost/json/serialize.hpp>

#include "net/http_body.h"

namespace cellar::admin {

Task<std::string_view> Call::ReadBody() const {
  co_await net::SpoolBodyAsSent(request, body_spool);
  co_await connection.resources().Admit(memory, body_spool.size(), 0);
  co_await body_spool.Load();
  co_return body_spool.memory();
}

void Call::SetContentType(std::string_view type) const {
  response.headers.emplace_back("Content-Type", type);
  response.headers.emplace_back("X-Content-Type-Options", "nosniff");
  response.headers.emplace_back("Cross-Origin-Resource-Policy", "same-origin");
  response.headers.emplace_back("Cache-Control", "no-store");
}

void Call::SetJson(const boost::json::value& json) const {
  SetContentType("application/json");
  response.body.Append(boost::json::serialize(json));
}

}  // namespace cellar::admin
