#include "protocol/riak_pb/session.h"

#include <absl/cleanup/cleanup.h>

#include "base/error.h"
#include "model/hbase_error.h"
#include "monitor/port.h"
#include "net/http.h"
#include "protocol/riak_pb/methods.h"

namespace cellar::riak_pb {
namespace {

// The replies to pipelined calls go out together, up to this much.
constexpr size_t kUnsentBytesMax = 64 * kKiB;
constexpr uint8_t kErrorCode = 0;
// Room for a login. A stranger's longer frame is refused before it takes memory.
constexpr size_t kStrangerBytesMax = 4 * kKiB;

class Session {
 public:
  Session(net::Connection& connection, UserServices& services)
      : connection_(connection), services_(services), reply_(connection.output()) {}

  // A call is refused as soon as that is certain. The rest of its frame is then skipped, so the connection stays
  // usable.
  Task<> ServeCall() {
    while (connection_.input().size() < sizeof(uint32_t)) co_await connection_.Receive();
    unread_ = ReadBigEndian<uint32_t>(connection_.input());
    connection_.Consume(sizeof(uint32_t));
    std::optional<monitor::Record> record(connection_.client());
    try {
      co_await Answer(*record);
    } catch (const net::Disconnected&) {
      throw;
    } catch (const std::exception& failure) {
      Refuse(AsError(failure), *record);
    }
    record.reset();
    const bool starts_tls = reply_.code() == kStartTlsCode;
    reply_.End();
    if (starts_tls) {
      co_await connection_.StartTls();
      services_.caller.LogOut();
      services_.caller.Identify();
    }
    for (Take(unread_); unread_ != 0; Take(unread_)) co_await connection_.Receive();
  }

 private:
  Task<> Answer(monitor::Record& record) {
    if (unread_ == 0) throw Error(Code::kInvalidArgument, "the frame has no message code");
    connection_.resources().CheckLimits(unread_, 0);
    if (connection_.input().empty()) co_await connection_.Receive();
    const Method& method = FindMethod(static_cast<uint8_t>(Take(1).front()));
    record.Name(OperationOf(method));
    const bool is_for_strangers = method.code == kAuthCode || method.code == kStartTlsCode;
    if (!is_for_strangers || unread_ > kStrangerBytesMax) services_.caller.RequireLogin();

    Request request(connection_.resources());
    if (connection_.input().size() >= unread_) request.Borrow(Take(unread_));
    while (unread_ != 0) {
      request.Gather(Take(unread_));
      if (unread_ != 0) co_await connection_.Receive();
    }

    const Call call{services_, connection_, request, reply_, client_id_, record};
    while (true) {
      reply_.Begin(method.reply_code);
      try {
        co_await method.answer(call);
        co_return;
      } catch (const Request::MustWait&) {
        continue;
      }
    }
  }

  // Up to `bytes` of the frame, as far as they have arrived.
  std::string_view Take(size_t bytes) {
    const std::string_view taken = connection_.input().substr(0, bytes);
    connection_.Consume(taken.size());
    unread_ -= taken.size();
    return taken;
  }

  void Refuse(const Error& error, monitor::Record& record) {
    record.Fail(error);
    reply_.Begin(kErrorCode);
    reply_.Bytes(pb::RpbErrorResp::kErrmsgFieldNumber, IsDenial(error.code()) ? HBaseMessage(error) : error.what());
    reply_.Unsigned(pb::RpbErrorResp::kErrcodeFieldNumber, 0);
  }

  net::Connection& connection_;
  UserServices& services_;
  Reply reply_;
  size_t unread_ = 0;
  // Clients may set it and read it back. It has no effect, as in Riak.
  std::string client_id_ = std::string(sizeof(uint32_t), '\0');
};

Task<> RefuseHttp(net::HttpRequest& request, net::HttpResponse& response) {
  request.record->Fail(Error(Code::kUnsupported, "the client speaks HTTP"), monitor::WhereIs("riak-http"));
  response.SetText(400, "this is Cellar's port for Riak's protobuf API; HTTP goes to the --riak-http address");
  co_return;
}

}  // namespace

std::string Refusal(std::string_view reason) {
  pb::RpbErrorResp error;
  error.set_errmsg(std::string(reason));
  error.set_errcode(0);
  const std::string frame = static_cast<char>(kErrorCode) + error.SerializeAsString();
  return BigEndian(static_cast<uint32_t>(frame.size())) + frame;
}

Task<> Serve(net::Connection& connection, Services& services, net::LoginWatch& login) {
  if (net::LooksLikeHttp(connection.input())) {
    const net::HttpHandler handler = RefuseHttp;
    co_await net::ServeHttp(connection, handler);
    co_return;
  }
  UserServices guarded(services, connection.channel());
  const auto followed = login.Follow(guarded.caller);
  guarded.about.CountPbConnection(true);
  const absl::Cleanup closed = [&guarded] { guarded.about.CountPbConnection(false); };
  Session session(connection, guarded);
  for (bool more = true; more;) {
    // Closing makes a client log in afresh. It is asked first, so that the last reply says why.
    const bool was_revoked = guarded.caller.is_revoked();
    co_await session.ServeCall();
    if (connection.output().size() > kUnsentBytesMax) co_await connection.Flush({});
    more = connection.takes_requests() && !(was_revoked && guarded.caller.is_revoked());
    if (more && connection.input().empty()) more = co_await connection.AwaitRequest();
  }
}

}  // namespace cellar::riak_pb
