#include "protocol/riak_pb/methods.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "protocol/riak_pb/handlers.h"

namespace cellar::riak_pb {
namespace {

template <typename Message>
Task<> DecodeAndAnswer(const Call& call, Task<> (*handler)(const Call&, Message&), Layout layout) {
  Message request;
  co_await call.request.Decode(layout, request);
  co_await handler(call, request);
}

template <auto kHandler, Layout kLayout = Layout::kFlat>
Task<> Decoded(const Call& call) {
  return DecodeAndAnswer(call, kHandler, kLayout);
}

constexpr auto kMethods = std::to_array<Method>({
    {1, 2, Ping},
    {3, 4, GetClientId},
    {5, 6, Decoded<SetClientId>},
    {7, 8, GetServerInfo},
    {9, 10, Decoded<GetObject>},
    {11, 12, Decoded<PutObject, Layout::kPutReq>},
    {13, 14, Decoded<DeleteKey>},
    {15, 16, Decoded<SendBuckets>},
    {17, 18, Decoded<SendKeys>},
    {19, 20, Decoded<GetBucket>},
    {21, 22, Decoded<SetBucket, Layout::kSetPropsReq>},
    {25, 26, Decoded<QueryIndex>},
    {29, 30, Decoded<ResetBucket>},
    {31, 20, Decoded<GetBucketType>},
    {32, 22, Decoded<SetBucketType, Layout::kSetPropsReq>},
    {33, 34, Decoded<GetPreflist>},
    {50, 51, Decoded<UpdateOldCounter>},
    {52, 53, Decoded<FetchOldCounter>},
    {80, 81, Decoded<FetchDataType>},
    {82, 83, Decoded<UpdateDataType, Layout::kUpdateReq>},
});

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
    {253, 255, "Riak's security (TLS and passwords)"},
});

}  // namespace

const Method& FindMethod(uint8_t code) {
  const auto* method = std::ranges::find(kMethods, code, &Method::code);
  if (method != kMethods.end()) return *method;
  for (const auto& [first, last, feature] : kUnserved) {
    if (code >= first && code <= last) throw Error(Code::kUnsupported, "{} is not supported", feature);
  }
  throw Error(Code::kUnsupported, "message code {} is not supported", code);
}

}  // namespace cellar::riak_pb
