#include "protocol/thrift/session.h"

#include "base/bytes.h"
#include "base/error.h"
#include "net/http.h"
#include "protocol/http_login.h"
#include "protocol/thrift/dispatch.h"

namespace cellar::thrift {
namespace {

// The replies to pipelined calls go out together, up to this much.
constexpr size_t kUnsentBytesMax = 64 * kKiB;
// Room for a login. A stranger's longer call is refused before it takes memory.
constexpr size_t kStrangerBytesMax = 4 * kKiB;

// Gathers the bytes of one call. Past a limit it refuses the call at once, but goes on to find its end, so that the
// connection stays usable.
class IncomingCall {
 public:
  IncomingCall(const net::Resources& resources, Dispatcher& dispatcher)
      : resources_(resources), dispatcher_(dispatcher), spooled_(resources.spools) {}

  // As Framer::Feed(). If they complete the call, the bytes must stay valid until Dispatch() has finished.
  size_t Feed(std::string_view bytes) {
    bytes = bytes.substr(0, framer_.Feed(bytes));
    if (refusal_) return bytes.size();
    try {
      if (framer_.least_bytes() > kStrangerBytesMax) dispatcher_.caller().RequireLogin();
      resources_.CheckLimits(framer_.least_bytes(), framer_.envelope().items);
      if (framer_.complete() && spooled_.empty()) {
        direct_ = bytes;
      } else {
        spooled_.Append(bytes);
      }
    } catch (const Error& error) {
      Refuse(error);
    }
    return bytes.size();
  }

  void Refuse(const Error& error) {
    spooled_.Clear();
    if (!refusal_) refusal_ = error;
  }

  // A reply needs the method's name and sequence number.
  [[nodiscard]] bool has_refusal_to_send() const { return refusal_ && framer_.has_envelope() && !refusal_sent_; }
  Task<> SendRefusal() {
    refusal_sent_ = true;
    return dispatcher_.Refuse(framer_.envelope(), Reply::Failure::kProtocol, *refusal_);
  }

  [[nodiscard]] bool complete() const { return framer_.complete(); }
  [[nodiscard]] const std::optional<Error>& refusal() const { return refusal_; }
  Task<> Dispatch() { return dispatcher_.Accept(framer_.envelope(), spooled_, direct_); }

 private:
  const net::Resources& resources_;
  Dispatcher& dispatcher_;
  Framer framer_;
  Spool spooled_;
  std::string_view direct_;
  std::optional<Error> refusal_;
  bool refusal_sent_ = false;
};

// Returns whether the connection can serve another call.
Task<bool> ServeStreamCall(net::Connection& connection, Dispatcher& dispatcher) {
  IncomingCall call(connection.resources(), dispatcher);
  bool malformed = false;
  while (true) {
    try {
      connection.Consume(call.Feed(connection.input()));
    } catch (const Error& error) {
      call.Refuse(error);
      connection.client().NoteClosing(monitor::Closing::kBadRequest, error.for_log());
      malformed = true;
    }
    if (call.has_refusal_to_send()) co_await call.SendRefusal();
    if (malformed || call.complete()) break;
    co_await dispatcher.Settle();
    co_await connection.Receive();
  }
  // Closing makes a client log in afresh. It is asked first, so that the last reply says why.
  const bool was_revoked = dispatcher.caller().is_revoked();
  if (!call.refusal()) co_await call.Dispatch();
  const bool is_last = malformed || (was_revoked && dispatcher.caller().is_revoked()) || !connection.takes_requests();
  if (is_last || connection.input().empty()) co_await dispatcher.Settle();
  if (connection.output().size() > kUnsentBytesMax) co_await connection.Flush({});
  co_return !is_last;
}

Task<> ServeHttpCall(net::Connection& connection, Dispatcher& dispatcher, net::HttpRequest& request,
                     net::HttpResponse& response) {
  if (request.method != "POST") {
    response.SetText(405, "this is Cellar's Thrift port, which takes POST");
    response.headers.emplace_back("Allow", "POST");
    co_return;
  }
  try {
    co_await LogIn(request, connection, dispatcher.caller());
  } catch (const Error& error) {
    request.NoteFailure(error);
    if (!AnswerDenial(error, response)) response.SetText(503, error.what());
    co_return;
  }
  IncomingCall call(connection.resources(), dispatcher);
  std::string unfed;
  size_t fed = 0;
  const auto feed = [&](std::string_view bytes) {
    try {
      if (call.complete()) throw Error(Code::kInvalidArgument, "the body goes on after the Thrift message");
      if (!call.refusal()) fed = call.Feed(unfed.erase(0, fed).append(bytes));
    } catch (const Error& malformed) {
      call.Refuse(malformed);
    }
  };
  co_await request.ReadBody(feed);
  if (!call.complete() || fed != unfed.size()) {
    call.Refuse(Error(Code::kInvalidArgument, "the body is not one whole Thrift message"));
  }
  response.headers.emplace_back("Content-Type", "application/x-thrift");
  // The dispatcher keeps a record of each call that it answers.
  if (!call.refusal() || call.has_refusal_to_send()) request.record->Dismiss();
  if (!call.refusal()) {
    co_await call.Dispatch();
    co_await dispatcher.Settle();
  } else if (call.has_refusal_to_send()) {
    co_await call.SendRefusal();
  } else {
    request.NoteFailure(*call.refusal());
    response.SetText(400, call.refusal()->what());
  }
}

}  // namespace

Task<> Serve(net::Connection& connection, Services& services, net::LoginWatch& login) {
  UserServices guarded(services, connection.channel(), kTrust);
  const auto followed = login.Follow(guarded.caller);
  Dispatcher dispatcher(connection, guarded);
  if (net::LooksLikeHttp(connection.input())) {
    const net::HttpHandler handler = [&](net::HttpRequest& request, net::HttpResponse& response) {
      return ServeHttpCall(connection, dispatcher, request, response);
    };
    co_await net::ServeHttp(connection, handler);
    co_return;
  }
  for (bool more = true; more;) {
    more = co_await ServeStreamCall(connection, dispatcher);
    if (more && connection.input().empty()) more = co_await connection.AwaitRequest();
  }
}

}  // namespace cellar::thrift
