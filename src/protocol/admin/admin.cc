#include "protocol/admin/admin.h"

#include <boost/json/serialize.hpp>

#include "base/error.h"
#include "net/http_body.h"
#include "net/http_target.h"

namespace cellar::admin {
namespace {

constexpr std::string_view kTypePath = "bucket-types/";
constexpr std::string_view kTokensPath = "tokens/";

int StatusOf(const Error& error) {
  if (const auto* http = dynamic_cast<const net::HttpError*>(&error)) return http->status();
  switch (error.code()) {
    case Code::kInvalidArgument:
    case Code::kTooLarge:
    case Code::kUnsupported:
    case Code::kTableNotFound:
      return 400;
    case Code::kNamespaceExists:
      return 409;
    default:
      return 503;
  }
}

// If not, it has answered.
bool Allows(std::string_view method, const net::HttpRequest& request, net::HttpResponse& response) {
  if (request.method == method || (method == "GET" && request.method == "HEAD")) return true;
  response.SetText(405, fmt::format("use {}", method));
  response.headers.emplace_back("Allow", method == "GET" ? "GET, HEAD" : method);
  return false;
}

// Every listener is bound before any is served, so only the engine can be unwell.
Task<> CheckHealth(Services& services, net::HttpResponse& response) {
  co_await services.schemas.ClusterId();
  response.SetText(200, "ok");
}

Task<> ListTypes(Services& services, net::HttpResponse& response) {
  const JsonProps types = co_await services.buckets.DescribeTypes();
  response.headers.emplace_back("Content-Type", "application/json");
  response.body.Append(boost::json::serialize(types));
}

Task<> CreateType(const net::Resources& resources, Services& services, std::string name, net::HttpRequest& request,
                  net::HttpResponse& response) {
  Spool body(resources.spools);
  co_await net::SpoolBodyAsSent(request, body);
  Lease memory(resources.requests);
  co_await resources.Admit(memory, body.size(), 0);
  co_await body.Load();
  const JsonProps props = ParseProps(body.memory());
  co_await services.buckets.CreateType(name, props);
  response.status = 201;
}

Task<> EnableTokens(Services& services, TableName table, net::HttpResponse& response) {
  co_await services.schemas.EnableTokens(table);
  response.status = 204;
}

Task<> Answer(net::Connection& connection, Services& services, net::HttpRequest& request, net::HttpResponse& response) {
  const std::string_view path = net::HttpTarget(request.target).path();
  try {
    if (path == "health") {
      if (Allows("GET", request, response)) co_await CheckHealth(services, response);
    } else if (path == "bucket-types") {
      if (Allows("GET", request, response)) co_await ListTypes(services, response);
    } else if (path.starts_with(kTokensPath)) {
      TableName table = TableName::Parse(net::PercentDecode(path.substr(kTokensPath.size())));
      if (Allows("PUT", request, response)) co_await EnableTokens(services, std::move(table), response);
    } else if (!path.starts_with(kTypePath)) {
      response.SetText(404, "the admin port serves /health, /bucket-types and /tokens");
    } else if (Allows("PUT", request, response)) {
      std::string name = net::PercentDecode(path.substr(kTypePath.size()));
      co_await CreateType(connection.resources(), services, std::move(name), request, response);
    }
  } catch (const Error& error) {
    response.SetText(StatusOf(error), error.what());
  }
}

}  // namespace

Task<> Serve(net::Connection& connection, Services& services) {
  return net::ServeHttp(connection, [&connection, &services](net::HttpRequest& request, net::HttpResponse& response) {
    return Answer(connection, services, request, response);
  });
}

}  // namespace cellar::admin
