#include "base/error.h"
#include "protocol/riak_pb/handlers.h"
#include "protocol/riak_pb/operations.h"
#include "protocol/riak_pb/quorums.h"
#include "protocol/riak_pb/value_encoder.h"

namespace cellar::riak_pb {
namespace {

using crdt::Kind;
using Target = DataTypes::Target;

pb::DtFetchResp::DataType DataTypeOf(Kind kind) {
  switch (kind) {
    case Kind::kCounter:
      return pb::DtFetchResp::COUNTER;
    case Kind::kSet:
      return pb::DtFetchResp::SET;
    case Kind::kMap:
      return pb::DtFetchResp::MAP;
    case Kind::kHyperLogLog:
      return pb::DtFetchResp::HLL;
    case Kind::kGrowOnlySet:
      return pb::DtFetchResp::GSET;
    default:
      throw Error(Code::kUnsupported, "protobuf has no form for a {} outside a map; use HTTP", NameOf(kind));
  }
}

template <typename Message>
Task<Target> Locate(const Call& call, const KeyName& key, const Message& request, bool to_update) {
  const BucketProps props = co_await CheckedProps(call, key.bucket, request);
  Target target = DataTypes::Locate(key, props, to_update);
  DataTypeOf(target.kind);
  co_return target;
}

ValueEncoder EncoderFor(const Call& call, const Target& target, ValueFields fields) {
  return {call.reply, target.kind, fields, [&call] { call.StopIfAbandoned(); }};
}

// Returns the context.
Task<std::string> SendUpdatedValue(const Call& call, const Target& target, const DataTypes::Request& update,
                                   const DataTypes::Outcome& outcome, ValueFields fields) {
  ValueEncoder encoder = EncoderFor(call, target, fields);
  DataTypes::Summary summary = co_await call.services.data_types.FetchAfter(target, update, outcome, encoder);
  co_return std::move(summary.context);
}

}  // namespace

Task<> FetchDataType(const Call& call, pb::DtFetchReq& request) {
  const KeyName key = KeyOf(request);
  const Target target = co_await Locate(call, key, request, false);
  call.reply.Unsigned(pb::DtFetchResp::kTypeFieldNumber, DataTypeOf(target.kind));
  const Reply::Nested value = call.reply.Open(pb::DtFetchResp::kValueFieldNumber);
  ValueEncoder encoder = EncoderFor(call, target, ValueFields::Of<pb::DtValue>());
  const DataTypes::Summary summary = co_await call.services.data_types.Fetch(target, encoder);
  if (!summary.found) {
    call.reply.Discard(value);
    co_return;
  }
  call.reply.Close(value);
  if (request.include_context() && !summary.context.empty()) {
    call.reply.Bytes(pb::DtFetchResp::kContextFieldNumber, summary.context);
  }
}

Task<> UpdateDataType(const Call& call, pb::DtUpdateReq& request) {
  const KeyName key = KeyOf(request);
  const Target target = co_await Locate(call, key, request, true);
  DataTypes::Request update;
  if (request.has_context()) update.context = std::move(*request.mutable_context());
  const auto translate = [&] {
    update.operation = TakeOperation(*request.mutable_op());
    const DataTypes::Weight weight = DataTypes::Weigh(update.operation, call.connection.resources().request_bytes_max);
    call.request.Require(weight.bytes, weight.items);
  };
  co_await call.request.Run(translate);
  const DataTypes::Outcome outcome = co_await call.services.data_types.Update(target, update);

  if (!request.has_key()) call.reply.Bytes(pb::DtUpdateResp::kKeyFieldNumber, key.key);
  // Riak returns no value for an old counter here (pb-legacy-counter-through-dt).
  if (!request.return_body() || key.bucket.type == kDefaultBucketType) co_return;
  constexpr ValueFields kFields = ValueFields::Of<pb::DtUpdateResp>();
  const std::string context = co_await SendUpdatedValue(call, target, update, outcome, kFields);
  if (request.include_context() && !context.empty()) call.reply.Bytes(pb::DtUpdateResp::kContextFieldNumber, context);
}

Task<> FetchOldCounter(const Call& call, pb::RpbCounterGetReq& request) {
  const KeyName key = KeyOf(request);
  const Target target = co_await Locate(call, key, request, false);
  ValueEncoder encoder = EncoderFor(call, target, {.counter = pb::RpbCounterGetResp::kValueFieldNumber});
  co_await call.services.data_types.Fetch(target, encoder);
}

Task<> UpdateOldCounter(const Call& call, pb::RpbCounterUpdateReq& request) {
  const KeyName key = KeyOf(request);
  const Target target = co_await Locate(call, key, request, true);
  DataTypes::Request update;
  update.operation.amount = request.amount();
  const DataTypes::Outcome outcome = co_await call.services.data_types.Update(target, update);
  constexpr ValueFields kFields{.counter = pb::RpbCounterUpdateResp::kValueFieldNumber};
  if (request.returnvalue()) co_await SendUpdatedValue(call, target, update, outcome, kFields);
}

}  // namespace cellar::riak_pb
