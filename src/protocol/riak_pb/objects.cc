#include "base/error.h"
#include "protocol/riak_pb/handlers.h"
#include "protocol/riak_pb/quorums.h"

namespace cellar::riak_pb {
namespace {

using Content = pb::RpbContent;
using Detail = Objects::Detail;

constexpr uint64_t kMicrosecondsPerSecond = 1'000'000;

Metadata TakeMetadata(Content& content) {
  Metadata metadata{std::move(*content.mutable_content_type()), std::move(*content.mutable_charset()),
                    std::move(*content.mutable_content_encoding())};
  for (const pb::RpbLink& link : content.links()) metadata.links.push_back({link.bucket(), link.key(), link.tag()});
  for (const pb::RpbPair& pair : content.usermeta()) metadata.user.emplace_back(pair.key(), pair.value());
  for (const pb::RpbPair& pair : content.indexes()) metadata.terms.push_back({pair.key(), pair.value()});
  return metadata;
}

void SendMetadata(Reply& reply, const Metadata& metadata) {
  const auto send_if_given = [&reply](int field, const std::string& text) {
    if (!text.empty()) reply.Bytes(field, text);
  };
  send_if_given(Content::kContentTypeFieldNumber, metadata.content_type);
  send_if_given(Content::kCharsetFieldNumber, metadata.charset);
  send_if_given(Content::kContentEncodingFieldNumber, metadata.content_encoding);
  for (const Link& link : metadata.links) {
    const Reply::Nested nested = reply.Open(Content::kLinksFieldNumber);
    reply.Bytes(pb::RpbLink::kBucketFieldNumber, link.bucket);
    reply.Bytes(pb::RpbLink::kKeyFieldNumber, link.key);
    reply.Bytes(pb::RpbLink::kTagFieldNumber, link.tag);
    reply.Close(nested);
  }
  for (const auto& [name, value] : metadata.user) SendPair(reply, Content::kUsermetaFieldNumber, name, value);
  for (const auto& [index, term] : metadata.terms) SendPair(reply, Content::kIndexesFieldNumber, index, term);
}

template <typename Response>
void SendObject(Reply& reply, const Object& object) {
  for (const Sibling& sibling : object.siblings) {
    const Reply::Nested content = reply.Open(Response::kContentFieldNumber);
    reply.Bytes(Content::kValueFieldNumber, sibling.value);
    reply.Bytes(Content::kVtagFieldNumber, sibling.vtag);
    reply.Unsigned(Content::kLastModFieldNumber, sibling.modified_us / kMicrosecondsPerSecond);
    reply.Unsigned(Content::kLastModUsecsFieldNumber, sibling.modified_us % kMicrosecondsPerSecond);
    if (sibling.is_tombstone) reply.Unsigned(Content::kDeletedFieldNumber, 1);
    SendMetadata(reply, sibling.metadata);
    reply.Close(content);
  }
  reply.Bytes(Response::kVclockFieldNumber, object.vclock);
}

// Some clients send an empty vector clock for none.
template <typename Message>
Objects::Write WriteOf(const Message& request) {
  return request.vclock().empty() ? Objects::Write() : Objects::Write{request.vclock()};
}

// Programs compare these messages with Riak's, so they say no more.
void RequireDone(Verdict verdict) {
  if (verdict == Verdict::kMatchFound) throw Error(Code::kRefused, "match_found");
  if (verdict == Verdict::kModified) throw Error(Code::kRefused, "modified");
  if (verdict == Verdict::kNotFound) throw Error(Code::kRefused, "notfound");
}

Detail DetailOf(const pb::RpbPutReq& request) {
  if (request.return_body()) return Detail::kValues;
  return request.return_head() ? Detail::kMetadata : Detail::kNothing;
}

}  // namespace

Task<> GetObject(const Call& call, pb::RpbGetReq& request) {
  const KeyName key = KeyOf(request);
  const BucketProps props = co_await CheckedProps(call, key.bucket, request);
  const Detail detail = request.head() ? Detail::kMetadata : Detail::kValues;
  const std::optional<Object> object = co_await call.services.objects.Get(key, props, detail, call.request.lease());
  if (!object) co_return;
  if (request.if_modified() == object->vclock) {
    call.reply.Unsigned(pb::RpbGetResp::kUnchangedFieldNumber, 1);
  } else {
    SendObject<pb::RpbGetResp>(call.reply, *object);
  }
}

Task<> PutObject(const Call& call, pb::RpbPutReq& request) {
  const KeyName key = KeyOf(request);
  const BucketProps props = co_await CheckedProps(call, key.bucket, request);
  Objects::Write write = WriteOf(request);
  if (request.if_not_modified()) write.precondition.vclock = request.vclock();
  if (request.if_none_match()) write.precondition.none_match.emplace(1, "*");
  Content& content = *request.mutable_content();
  Metadata metadata = TakeMetadata(content);
  const Objects::Stored stored =
      co_await call.services.objects.Put(key, props, write, std::move(metadata), std::move(*content.mutable_value()),
                                         DetailOf(request), call.request.lease());
  RequireDone(stored.verdict);
  if (stored.object) SendObject<pb::RpbPutResp>(call.reply, *stored.object);
  if (!request.has_key()) call.reply.Bytes(pb::RpbPutResp::kKeyFieldNumber, key.key);
}

// Unlike over HTTP, deleting a missing key succeeds.
Task<> DeleteKey(const Call& call, pb::RpbDelReq& request) {
  const KeyName key = KeyOf(request);
  const BucketProps props = co_await CheckedProps(call, key.bucket, request);
  Objects::Write write = WriteOf(request);
  co_await call.services.objects.Delete(key, props, write);
}

}  // namespace cellar::riak_pb
