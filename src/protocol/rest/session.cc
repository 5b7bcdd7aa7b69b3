#include "protocol/rest/session.h"

#include <algorithm>

#include "base/bytes.h"
#include "model/hbase_error.h"
#include "net/http_body.h"
#include "net/idempotency_key.h"
#include "protocol/http_login.h"
#include "protocol/rest/call.h"
#include "protocol/rest/routes.h"

namespace cellar::rest {
namespace {

// What a target up to this long can name is part of each connection's own allowance.
constexpr size_t kShortTargetBytesMax = 4 * kKiB;

int StatusOf(const Error& error) {
  if (const auto* http = dynamic_cast<const net::HttpError*>(&error)) return http->status();
  switch (error.code()) {
    case Code::kInvalidArgument:
    case Code::kTooLarge:
    case Code::kUnsupported:
    case Code::kBadFamilyChange:
      return 400;
    case Code::kNotLoggedIn:
    case Code::kDenied:
    case Code::kNamespaceExists:
      return 403;
    case Code::kTableNotFound:
    case Code::kFamilyNotFound:
    case Code::kNamespaceNotFound:
    case Code::kScannerNotFound:
      return 404;
    case Code::kRefused:
    case Code::kTableExists:
    case Code::kTableDisabled:
    case Code::kTableEnabled:
      return 409;
    case Code::kTokenExpired:
    case Code::kTokenFromFuture:
    case Code::kTokenReused:
      return 422;
    case Code::kUnavailable:
      return 503;
    case Code::kOutcomeUnknown:
    case Code::kCorruption:
    case Code::kInternal:
      break;
  }
  return 500;
}

// Estimates the objects that a body will become, before it is in memory.
class ItemCounter {
 public:
  explicit ItemCounter(Format format) : format_(format) {}

  void Add(std::string_view bytes) {
    bytes_ += bytes.size();
    if (format_ == Format::kJson) marks_ += net::CountMarks(bytes, "{[,");
    if (format_ == Format::kXml) marks_ += net::CountMarks(bytes, "<=");
  }

  // Throws 413. Protobuf has no marks to go by, and is counted when it is parsed.
  [[nodiscard]] size_t Total(size_t items_max) const {
    if (format_ == Format::kProtobuf) return std::min(bytes_ / 4, items_max);
    net::CheckItemCount(marks_ / 2, items_max);
    return marks_ / 2;
  }

 private:
  Format format_;
  size_t bytes_ = 0;
  size_t marks_ = 0;
};

Task<> Run(const Route& route, net::HttpRequest& request, Call& call) {
  const net::Resources& resources = call.connection.resources();
  if (!route.replies.empty()) call.reply_format = ChooseReplyFormat(request, route.replies, call.response);
  if (route.tokens != Tokens::kNeedless) call.token = net::IdempotencyKey(request);
  if (call.token && route.tokens == Tokens::kRefused) {
    throw Error(Code::kUnsupported, "only writes of rows take an Idempotency-Key; send this request without one");
  }
  call.body.items_max = resources.request_items_max();
  Spool body(resources.spools);
  size_t items = 0;
  if (!route.bodies.empty()) {
    if (request.Header("content-range"))
      throw Error(Code::kInvalidArgument, "Content-Range is not supported; send the whole body");
    const std::optional<Format> format = BodyFormat(request, route.bodies);
    ItemCounter counter(format.value_or(Format::kRaw));
    const auto count = [&counter](std::string_view bytes) { counter.Add(bytes); };
    co_await net::SpoolBody(request, resources, body, count);
    // Clients send any type with an empty body.
    if (!format && !body.empty()) RefuseBodyFormat(request, route.bodies);
    call.body.format = format.value_or(Format::kJson);
    items = counter.Total(call.body.items_max);
  }
  size_t bytes = body.size();
  if (request.target.size() > kShortTargetBytesMax) {
    bytes += request.target.size();
    items += net::CountMarks(request.target, ",&");
    call.may_stream = false;
  }
  if (bytes != 0) co_await resources.Admit(call.memory, bytes, items);
  if (body.file_bytes() != 0) co_await body.Load();
  call.body.bytes = body.memory();
  co_await route.handler(call);
}

void AnswerOtherMethod(const net::HttpRequest& request, std::span<const Route> routes, net::HttpResponse& response) {
  std::string allowed;
  for (const Route& route : routes) allowed.append(route.method == "GET" ? "GET, HEAD" : route.method).append(", ");
  allowed += "OPTIONS";
  if (request.method == "OPTIONS") {
    response.status = 204;
  } else {
    response.SetText(405, fmt::format("{} is not allowed here; use {}", Quoted(request.method), allowed));
  }
  response.headers.emplace_back("Allow", std::move(allowed));
}

Task<> Answer(net::Connection& connection, UserServices& services, net::HttpRequest& request,
              net::HttpResponse& response) {
  const net::HttpTarget target(request.target);
  const std::vector<std::string_view> path = net::Split(target.path(), '/');
  const std::span<const Route> routes = RoutesOf(path);
  const std::string_view method = request.method == "HEAD" ? std::string_view("GET") : request.method;
  const auto route = std::ranges::find(routes, method, &Route::method);
  if (routes.empty()) {
    response.SetText(404, fmt::format("nothing is served at {}", Quoted(request.target)));
  } else if (route == routes.end()) {
    AnswerOtherMethod(request, routes, response);
  } else {
    request.record->Name(OperationOf(*route));
    if (route->pattern.starts_with("_/")) request.record->SetSubject(path[0]);
    if (route->pattern.starts_with("-/") && path.size() > 3) request.record->SetSubject(path[2]);
    Lease memory(connection.resources().requests);
    Call call{services, connection, request, response, target, path, memory};
    try {
      co_await LogIn(request, connection, services.caller);
      co_await Run(*route, request, call);
    } catch (const Error& error) {
      request.NoteFailure(error);
      if (!AnswerDenial(error, response)) response.SetText(StatusOf(error), HBaseMessage(error));
    }
  }
}

}  // namespace

Task<> Serve(net::Connection& connection, Services& services, net::LoginWatch& login) {
  UserServices guarded(services, connection.channel());
  const auto followed = login.Follow(guarded.caller);
  const net::HttpHandler handler = [&](net::HttpRequest& request, net::HttpResponse& response) {
    return Answer(connection, guarded, request, response);
  };
  co_await net::ServeHttp(connection, handler);
}

}  // namespace cellar::rest
