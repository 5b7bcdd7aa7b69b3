#include <boost/json/object.hpp>

#include "base/error.h"
#include "protocol/riak_pb/handlers.h"

namespace cellar::riak_pb {
namespace {

// A streamed reply has a frame for each page that is not empty. The frame that is open at the end is left for `done`.
Task<> SendPages(const Call& call, Listing& listing, bool streamed, Listing::Take take) {
  for (bool more = true; more;) {
    more = co_await listing.Next(call.request.lease(), take);
    if (streamed && call.reply.has_fields()) {
      call.reply.End();
      if (more) co_await call.connection.Flush({});
      call.reply.Begin(call.reply.code());
    }
    if (more) call.StopIfAbandoned();
  }
}

IndexQuery QueryOf(const pb::RpbIndexReq& request) {
  if (request.return_body() || request.has_cover_context()) {
    throw Error(Code::kUnsupported, "return_body and cover_context are not supported in an index query");
  }
  const bool is_range = request.qtype() == pb::RpbIndexReq::range;
  if (is_range && !(request.has_range_min() && request.has_range_max())) {
    throw Error(Code::kInvalidArgument, "a range query needs range_min and range_max");
  }
  if (!is_range && !request.has_key()) throw Error(Code::kInvalidArgument, "an exact query needs a key");
  IndexQuery query{request.index(), is_range ? request.range_min() : request.key()};
  if (is_range) query.last = request.range_max();
  if (request.has_term_regex()) query.term_regex = request.term_regex();
  if (request.has_max_results()) query.max_results = request.max_results();
  if (!request.continuation().empty()) query.continuation = request.continuation();
  return query;
}

}  // namespace

Task<> SendBuckets(const Call& call, pb::RpbListBucketsReq& request) {
  using Response = pb::RpbListBucketsResp;
  const std::string type = TypeOf(request);
  co_await call.services.buckets.DescribeType(type);
  const std::unique_ptr<Listing> listing = call.services.listings.ListBuckets(type);
  const auto take = [&](std::string_view name, std::string_view) {
    call.reply.Bytes(Response::kBucketsFieldNumber, name);
  };
  co_await SendPages(call, *listing, request.stream(), take);
  if (request.stream()) call.reply.Unsigned(Response::kDoneFieldNumber, 1);
}

Task<> SendKeys(const Call& call, pb::RpbListKeysReq& request) {
  using Response = pb::RpbListKeysResp;
  const BucketName bucket = BucketOf(request);
  co_await call.services.buckets.Find(bucket);
  const std::unique_ptr<Listing> listing = call.services.listings.ListKeys(bucket);
  const auto take = [&](std::string_view key, std::string_view) { call.reply.Bytes(Response::kKeysFieldNumber, key); };
  co_await SendPages(call, *listing, true, take);
  call.reply.Unsigned(Response::kDoneFieldNumber, 1);
}

Task<> QueryIndex(const Call& call, pb::RpbIndexReq& request) {
  using Response = pb::RpbIndexResp;
  const BucketName bucket = BucketOf(request);
  const BucketProps props = co_await call.services.buckets.Find(bucket);
  const IndexQuery query = QueryOf(request);
  const std::unique_ptr<Listing> listing = call.services.listings.Query(bucket, props, query);
  const bool with_terms = request.return_terms() && query.has_terms();
  const auto take = [&](std::string_view key, std::string_view term) {
    if (with_terms) {
      SendPair(call.reply, Response::kResultsFieldNumber, term, key);
    } else {
      call.reply.Bytes(Response::kKeysFieldNumber, key);
    }
  };
  co_await SendPages(call, *listing, request.stream(), take);
  if (const auto continuation = listing->continuation()) {
    call.reply.Bytes(Response::kContinuationFieldNumber, *continuation);
  }
  if (request.stream()) call.reply.Unsigned(Response::kDoneFieldNumber, 1);
}

}  // namespace cellar::riak_pb
