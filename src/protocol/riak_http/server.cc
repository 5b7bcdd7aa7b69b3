// What the server says about itself.

#include "protocol/riak_http/handlers.h"

namespace cellar::riak_http {

Task<> Ping(const Call& call) {
  co_await call.services.schemas.ClusterId();
  call.SetContentType("text/html");
  call.response.body.Append("OK");
}

}  // namespace cellar::riak_http
