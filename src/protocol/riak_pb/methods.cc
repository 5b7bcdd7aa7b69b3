#include "protocol/riak_pb/methods.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "monitor/operation.h"
#include "protocol/riak_pb/handlers.h"

namespace cellar::riak_pb {
namespace {

template <typename Message>
Task<> DecodeAndAnswer(const Call& call, Task<> (*handler)(const Call&, Message&), Layout layout) {
  Message request;
  co_await call.request.Decode(layout, request);
  if constexpr (requires { request.bucket(); }) call.record.SetSubject(TypeOf(request), request.bucket());
  co_await handler(call, request);
}

template <auto kHandler, Layout kLayout = Layout::kFlat>
Task<> Decoded(const Call& call) {
  return DecodeAndAnswer(call, kHandler, kLayout);
}

constexpr auto kMethods = std::to_array<Method>({
    {1, 2, "ping", Ping},
    {3, 4, "get_client_id", GetClientId},
    {5, 6, "set_client_id", Decoded<SetClientId>},
    {7, 8, "get_server_info", GetServerInfo},
    {9, 10, "get_object", Decoded<GetObject>},
    {11, 12, "put_object", Decoded<PutObject, Layout::kPutReq>},
    {13, 14, "delete_object", Decoded<DeleteKey>},
    {15, 16, "list_buckets", Decoded<SendBuckets>},
    {17, 18, "list_keys", Decoded<SendKeys>},
    {19, 20, "get_bucket", Decoded<GetBucket>},
    {21, 22, "set_bucket", Decoded<SetBucket, Layout::kSetPropsReq>},
    {25, 26, "query_index", Decoded<QueryIndex>},
    {29, 30, "reset_bucket", Decoded<ResetBucket>},
    {31, 20, "get_bucket_type", Decoded<GetBucketType>},
    {32, 22, "set_bucket_type", Decoded<SetBucketType, Layout::kSetPropsReq>},
    {33, 34, "get_preflist", Decoded<GetPreflist>},
    {50, 51, "update_old_counter", Decoded<UpdateOldCounter>},
    {52, 53, "get_old_counter", Decoded<FetchOldCounter>},
    {80, 81, "get_data_type", Decoded<FetchDataType>},
    {82, 83, "update_data_type", Decoded<UpdateDataType, Layout::kUpdateReq>},
    {kAuthCode, 254, "log_in", Decoded<LogIn>},
    {kStartTlsCode, kStartTlsCode, "start_tls", OfferTls},
});

const auto kOperations = monitor::OperationsOf("riak-pb", kMethods);

struct Unserved {
  uint8_t first_code;
  uint8_t last_code;
  std::string_view feature;
};
constexpr auto kUnserved = std::to_array<Unserved>({
    {23, 24, "MapReduce"},
    {27, 28, "Search"},
    {40, 42, "folding over a bucket"},
    {54, 60, "Search"},
    {70, 71, "asking for a coverage plan"},
    {90, 104, "Riak TS"},
    {128, 130, "Riak's replication"},
    {200, 231, "Riak's replication and anti-entropy"},
});

}  // namespace

const Method& FindMethod(uint8_t code) {
  const auto* method = std::ranges::find(kMethods, code, &Method::code);
  if (method != kMethods.end()) return *method;
  for (const auto& [first, last, feature] : kUnserved) {
    if (code >= first && code <= last) throw Error(Code::kUnsupported, "{} is not supported", Public(feature));
  }
  throw Error(Code::kUnsupported, "message code {} is not supported", code);
}

monitor::Operation& OperationOf(const Method& method) { return *kOperations.at(&method - kMethods.data()); }

}  // namespace cellar::riak_pb
