#include "protocol/admin/admin.h"

#include "base/error.h"
#include "net/http.h"

namespace cellar::admin {
namespace {

Task<> Answer(Services& services, net::HttpRequest& request, net::HttpResponse& response) {
  if (request.target.substr(0, request.target.find('?')) != "/health") {
    response.SetText(404, "the admin port serves /health");
  } else if (request.method != "GET" && request.method != "HEAD") {
    response.SetText(405, "use GET");
    response.headers.emplace_back("Allow", "GET, HEAD");
  } else {
    // Every listener is bound before any is served, so only the engine can be unwell.
    try {
      co_await services.schemas.ClusterId();
      response.SetText(200, "ok");
    } catch (const Error& error) {
      response.SetText(503, error.what());
    }
  }
}

}  // namespace

Task<> Serve(net::Connection& connection, Services& services) {
  return net::ServeHttp(connection, [&services](net::HttpRequest& request, net::HttpResponse& response) {
    return Answer(services, request, response);
  });
}

}  // namespace cellar::admin
