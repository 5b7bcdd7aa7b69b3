// The properties of buckets and bucket types.

#include <boost/json/serialize.hpp>

#include "base/json_string.h"
#include "protocol/riak_http/handlers.h"

namespace cellar::riak_http {
namespace {

bool NamesBucket(const Call& call) { return !call.names.key.bucket.name.empty(); }

// Taking no notice of it would let the client believe that a late retry is safe.
void RefuseToken(const Call& call) {
  if (call.request.Header("idempotency-key")) {
    throw Error(Code::kUnsupported, "only writes of keys take an Idempotency-Key; send this request without one");
  }
}

}  // namespace

std::string PropsMember(JsonProps props) {
  // A bucket's name may be any bytes, which the library would pass on as they are.
  std::string text = R"("props":{)";
  if (const boost::json::value* name = props.if_contains("name")) {
    AppendJsonString(text.append(R"("name":)"), name->as_string());
    text += ',';
    props.erase("name");
  }
  return text + boost::json::serialize(props).substr(1);
}

Task<> GetProps(const Call& call) {
  GuardedBuckets& buckets = call.services.buckets;
  const BucketName& bucket = call.names.key.bucket;
  Task<JsonProps> reading = NamesBucket(call) ? buckets.Describe(bucket) : buckets.DescribeType(bucket.type);
  JsonProps props = co_await reading;
  call.SetContentType(kJson);
  call.response.body.Append("{" + PropsMember(std::move(props)) + "}");
}

Task<> PutProps(const Call& call) {
  RefuseToken(call);
  if (!call.HasBodyOf(kJson)) throw net::HttpError(415, "properties need the Content-Type {}", kJson);
  const JsonProps changes = ParseProps(call.body());
  GuardedBuckets& buckets = call.services.buckets;
  const BucketName& bucket = call.names.key.bucket;
  try {
    Task<> change = NamesBucket(call) ? buckets.Change(bucket, changes) : buckets.ChangeType(bucket.type, changes);
    co_await change;
  } catch (const Error& error) {
    // Only here does Riak answer an unknown type with 400.
    if (error.code() == Code::kNamespaceNotFound) throw net::HttpError(400, "{}", error.what());
    throw;
  }
  call.response.status = 204;
}

Task<> ResetProps(const Call& call) {
  RefuseToken(call);
  co_await call.services.buckets.Reset(call.names.key.bucket);
  call.response.status = 204;
}

}  // namespace cellar::riak_http
