#include "base/error.h"
#include "protocol/riak_pb/handlers.h"
#include "service/keys/riak_node.h"

namespace cellar::riak_pb {
namespace {

// A connection keeps its id, within its own allowance of memory.
constexpr size_t kClientIdBytesMax = 255;

Task<std::string> NodeName(const Call& call) {
  const ServerInfo info = co_await call.services.about.Describe();
  co_return RiakNodeName(info.version, call.connection.local_address().host);
}

}  // namespace

// The session makes the handshake, once this has been answered.
Task<> OfferTls(const Call& call) {
  if (call.connection.channel().is_encrypted) throw Error(Code::kRefused, "the connection already uses TLS");
  if (!call.connection.can_start_tls()) throw Error(Code::kUnsupported, "TLS is not supported without --tls-cert");
  // They came in the clear, and must not pass for part of what follows.
  if (!call.connection.input().empty())
    throw Error(Code::kInvalidArgument, "wait for the reply to StartTls before sending more");
  co_return;
}

Task<> LogIn(const Call& call, pb::RpbAuthReq& request) {
  // Riak's clients cannot use TLS without logging in, so there a server without users lets it pass.
  if (!call.services.caller.has_users() && !call.connection.channel().is_encrypted) {
    throw Error(Code::kUnsupported, "logging in is not supported without --users");
  }
  const std::function<bool()> is_abandoned = [&call] { return call.connection.IsAbandoned(); };
  co_await call.services.caller.LogIn(request.user(), request.password(), is_abandoned);
}

Task<> Ping(const Call& /*call*/) { co_return; }

Task<> GetClientId(const Call& call) {
  call.reply.Bytes(pb::RpbGetClientIdResp::kClientIdFieldNumber, call.client_id);
  co_return;
}

Task<> SetClientId(const Call& call, pb::RpbSetClientIdReq& request) {
  if (request.client_id().size() > kClientIdBytesMax) {
    throw Error(Code::kTooLarge, "the client id is {} bytes long; the limit is {}", request.client_id().size(),
                kClientIdBytesMax);
  }
  call.client_id = request.client_id();
  co_return;
}

Task<> GetServerInfo(const Call& call) {
  const std::string node = co_await NodeName(call);
  call.reply.Bytes(pb::RpbGetServerInfoResp::kNodeFieldNumber, node);
  call.reply.Bytes(pb::RpbGetServerInfoResp::kServerVersionFieldNumber, kRiakApiVersion);
}

// Clients expect n_val entries. Cellar keeps one copy, so they all name the same shard and server. As in Riak, there
// are never more than there are shards.
Task<> GetPreflist(const Call& call, pb::RpbGetBucketKeyPreflistReq& request) {
  const KeyName key = KeyOf(request);
  Validate(key);
  const BucketProps props = co_await call.services.buckets.Find(key.bucket);
  const std::string node = co_await NodeName(call);
  pb::RpbGetBucketKeyPreflistResp one;
  pb::RpbBucketKeyPreflistItem& item = *one.add_preflist();
  item.set_partition(RowOf(key).front());
  item.set_node(node);
  item.set_primary(true);
  for (uint32_t i = 0; i < std::min<uint32_t>(props.n_val, kShards); ++i) call.reply.Fields(one);
}

}  // namespace cellar::riak_pb
