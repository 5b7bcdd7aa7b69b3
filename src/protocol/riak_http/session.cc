#include "protocol/riak_http/session.h"

#include <algorithm>
#include <array>

#include "model/hbase_error.h"
#include "net/http_body.h"
#include "protocol/http_login.h"
#include "protocol/riak_http/routes.h"

namespace cellar::riak_http {
namespace {

int StatusOf(const Error& error) {
  if (const auto* http = dynamic_cast<const net::HttpError*>(&error)) return http->status();
  switch (error.code()) {
    case Code::kInvalidArgument:
    case Code::kUnsupported:
      return 400;
    case Code::kNamespaceNotFound:
      return 404;
    case Code::kRefused:
      return 409;
    case Code::kTooLarge:
      return 413;
    case Code::kTokenExpired:
    case Code::kTokenFromFuture:
    case Code::kTokenReused:
      return 422;
    case Code::kUnavailable:
      return 503;
    default:
      return 500;
  }
}

Task<> ReadBody(Needs needs, net::HttpRequest& request, const Call& call) {
  const net::Resources& resources = call.connection.resources();
  if (request.Header("content-range")) {
    throw Error(Code::kInvalidArgument, "Content-Range is not supported; send the whole body");
  }
  // Estimates the objects that JSON will become, before it is in memory.
  size_t items = 0;
  const auto count = [&items](std::string_view bytes) { items += net::CountMarks(bytes, "{[,"); };
  if (needs == Needs::kBucketAndValue) {
    co_await net::SpoolBodyAsSent(request, call.body_spool);
  } else {
    co_await net::SpoolBody(request, resources, call.body_spool, count);
  }
  net::CheckItemCount(items, resources.request_items_max());
  co_await resources.Admit(call.memory, call.body_spool.size(), items);
  if (call.body_spool.file_bytes() != 0) co_await call.body_spool.Load();
}

void AnswerWithoutRoute(const net::HttpRequest& request, std::string allowed, net::HttpResponse& response) {
  constexpr auto kKnownMethods = std::to_array<std::string_view>({"GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS"});
  if (allowed.empty()) {
    response.SetText(404, fmt::format("nothing is served at {}", Quoted(request.target)));
    return;
  }
  const bool is_known = std::ranges::find(kKnownMethods, request.method) != kKnownMethods.end();
  response.SetText(is_known ? 405 : 501,
                   fmt::format("{} is not allowed here; use {}", Quoted(request.method), allowed));
  response.headers.emplace_back("Allow", std::move(allowed));
}

Task<> Answer(net::Connection& connection, UserServices& services, net::HttpRequest& request,
              net::HttpResponse& response) {
  try {
    const net::HttpTarget target(request.target);
    Routing routing = FindRoute(request.method, target.path());
    if (!routing.route) {
      AnswerWithoutRoute(request, std::move(routing.allowed), response);
      co_return;
    }
    request.record->Name(OperationOf(*routing.route));
    if (const BucketName& bucket = routing.names.key.bucket; !bucket.name.empty()) {
      request.record->SetSubject(bucket.type, bucket.name);
    }
    co_await LogIn(request, connection, services.caller);
    Lease memory(connection.resources().requests);
    Spool body(connection.resources().spools);
    Call call{services, connection, request, response, target, body, memory, std::move(routing.names)};
    const Needs needs = routing.route->needs;
    // The body comes first: a client can take any time over it, and the properties must be recent.
    if (needs != Needs::kNothing && needs != Needs::kBucket) co_await ReadBody(needs, request, call);
    if (needs != Needs::kNothing && needs != Needs::kBody) {
      call.props = co_await services.buckets.Find(call.names.key.bucket);
      call.CheckTuning();
    }
    co_await routing.route->handler(call);
  } catch (const Error& error) {
    const int status = StatusOf(error);
    request.NoteFailure(error);
    if (AnswerDenial(error, response)) co_return;
    // The errors that decide a retry have the same names on every port.
    const bool is_named = status == 422 || error.code() == Code::kOutcomeUnknown;
    response.SetText(status, is_named ? HBaseMessage(error) : error.what());
  }
}

}  // namespace

Task<> Serve(net::Connection& connection, Services& services, net::LoginWatch& login) {
  UserServices guarded(services, connection.channel());
  const auto followed = login.Follow(guarded.caller);
  const net::HttpHandler handler = [&](net::HttpRequest& request, net::HttpResponse& response) {
    return Answer(connection, guarded, request, response);
  };
  co_await net::ServeHttp(connection, handler, net::ErrorFormat::kJson);
}

}  // namespace cellar::riak_http
