#include "protocol/admin/admin.h"

#include <array>

#include "base/error.h"
#include "monitor/operation.h"
#include "protocol/admin/handlers.h"
#include "protocol/http_login.h"

namespace cellar::admin {
namespace {

struct Route {
  std::string_view method;  // GET serves HEAD too.
  // After the first slash. A last `*` is whatever follows, which the handler gets as `name`.
  std::string_view path;
  std::string_view operation;  // Its name in metrics and logs.
  // On the whole server, since the handlers are not held to any rights. With none it needs no login either.
  Rights needs;
  Task<> (*handler)(const Call&);
};

// The first that fits wins.
constexpr auto kRoutes = std::to_array<Route>({
    {"GET", "health", "health", Rights::kNone, CheckHealth},
    {"GET", "metrics", "metrics", Rights::kMetrics, GetMetrics},
    {"GET", "status", "status", Rights::kMetrics, GetStatus},
    {"GET", "status/engine", "engine_status", Rights::kMetrics, GetEngineStatus},
    {"GET", "", "console", Rights::kAdmin, RedirectToConsole},
    {"GET", "console", "console", Rights::kAdmin, RedirectToConsole},
    {"GET", "console/api/hot-rows", "console_hot_rows", Rights::kAdmin, ListHotRows},
    {"GET", "console/api/connections", "console_connections", Rights::kAdmin, ListConnections},
    {"GET", "console/api/tables", "console_tables", Rights::kAdmin, ListTables},
    {"GET", "console/api/schema", "console_schema", Rights::kAdmin, DescribeTable},
    {"GET", "console/api/rows", "console_rows", Rights::kAdmin, ListRows},
    {"GET", "console/api/buckets", "console_buckets", Rights::kAdmin, ListBucketsOfType},
    {"GET", "console/api/keys", "console_keys", Rights::kAdmin, ListKeysOfBucket},
    {"GET", "console/api/value", "console_value", Rights::kAdmin, GetValue},
    {"GET", "console/*", "console", Rights::kAdmin, GetConsoleFile},
    {"GET", "bucket-types", "list_bucket_types", Rights::kAdmin, ListTypes},
    {"PUT", "bucket-types/*", "create_bucket_type", Rights::kAdmin, CreateType},
    {"PUT", "tokens/*", "enable_tokens", Rights::kAdmin, EnableTokens},
    {"POST", "backups", "start_backup", Rights::kAdmin, StartBackup},
    {"GET", "backups/*", "describe_backup", Rights::kAdmin, DescribeBackup},
    {"GET", "sites", "list_sites", Rights::kAdmin, GetSites},
    {"DELETE", "sites/*", "retire_site", Rights::kAdmin, RetireSite},
    {"POST", "replication", "replicate", Rights::kReplicate, AnswerPeer},
});

const auto kOperations = monitor::OperationsOf("admin", kRoutes);

int StatusOf(const Error& error) {
  if (const auto* http = dynamic_cast<const net::HttpError*>(&error)) return http->status();
  switch (error.code()) {
    case Code::kInvalidArgument:
    case Code::kTooLarge:
    case Code::kUnsupported:
    case Code::kTableNotFound:
    case Code::kFamilyNotFound:
    case Code::kNamespaceNotFound:
      return 400;
    case Code::kNamespaceExists:
    case Code::kRefused:
    case Code::kTableDisabled:
      return 409;
    default:
      return 503;
  }
}

// What the route's star stands for, if the path fits it.
std::optional<std::string_view> Match(const Route& route, std::string_view path) {
  if (!route.path.ends_with('*')) return path == route.path ? std::optional(std::string_view()) : std::nullopt;
  const std::string_view prefix = route.path.substr(0, route.path.size() - 1);
  return path.starts_with(prefix) ? std::optional(path.substr(prefix.size())) : std::nullopt;
}

// Null if there is none, and then it has answered.
const Route* FindRoute(const net::HttpRequest& request, std::string_view path, net::HttpResponse& response) {
  const std::string_view method = request.method == "HEAD" ? std::string_view("GET") : request.method;
  std::string allowed;
  for (const Route& route : kRoutes) {
    if (!Match(route, path)) continue;
    if (route.method == method) return &route;
    allowed.append(allowed.empty() ? "" : ", ").append(route.method == "GET" ? "GET, HEAD" : route.method);
  }
  if (allowed.empty()) {
    response.SetText(404,
                     fmt::format("this is Cellar's admin port, which serves nothing at {}", Quoted(request.target)));
  } else {
    response.SetText(405, fmt::format("use {}", allowed));
    response.headers.emplace_back("Allow", std::move(allowed));
  }
  return nullptr;
}

Task<> Answer(net::Connection& connection, Services& services, Caller& caller, net::HttpRequest& request,
              net::HttpResponse& response) {
  try {
    const net::HttpTarget target(request.target);
    const Route* const route = FindRoute(request, target.path(), response);
    if (!route) co_return;
    request.record->Name(*kOperations.at(route - kRoutes.data()));
    if (route->needs != Rights::kNone) {
      co_await LogIn(request, connection, caller);
      caller.Require(route->needs);
    }
    std::string name = net::PercentDecode(*Match(*route, target.path()));
    Lease memory(connection.resources().requests);
    Spool body(connection.resources().spools);
    const Call call{services, connection, request, response, target, std::move(name), body, memory};
    co_await route->handler(call);
  } catch (const Error& error) {
    request.NoteFailure(error);
    if (!AnswerDenial(error, response)) response.SetText(StatusOf(error), error.what());
  }
}

}  // namespace

Task<> Serve(net::Connection& connection, Services& services, net::LoginWatch& login) {
  Caller caller(services.access, connection.channel(), Caller::Trust::kCredentials);
  const auto followed = login.Follow(caller);
  const net::HttpHandler handler = [&](net::HttpRequest& request, net::HttpResponse& response) {
    return Answer(connection, services, caller, request, response);
  };
  co_await net::ServeHttp(connection, handler);
}

}  // namespace cellar::admin
