#include "service/access/guarded_keys.h"

#include <boost/json/object.hpp>

#include "base/error.h"

namespace cellar {

Buckets& GuardedBuckets::With(Rights needed, std::string_view type) {
  caller_.RequireOnBucketType(needed, type);
  return buckets_;
}

Task<BucketProps> GuardedBuckets::Find(const BucketName& bucket) {
  return With(Rights::kNone, bucket.type).Find(bucket);
}

Task<JsonProps> GuardedBuckets::Describe(const BucketName& bucket) {
  return With(Rights::kNone, bucket.type).Describe(bucket);
}

Task<JsonProps> GuardedBuckets::DescribeType(std::string_view type) {
  return With(Rights::kNone, type).DescribeType(type);
}

Task<> GuardedBuckets::Change(const BucketName& bucket, const JsonProps& changes) {
  return With(Rights::kAdmin, bucket.type).Change(bucket, changes);
}

Task<> GuardedBuckets::ChangeType(std::string_view type, const JsonProps& changes) {
  return With(Rights::kAdmin, type).ChangeType(type, changes);
}

Task<> GuardedBuckets::Reset(const BucketName& bucket) { return With(Rights::kAdmin, bucket.type).Reset(bucket); }

DataTypes& GuardedDataTypes::With(Rights needed, const Target& target) {
  if (!caller_.Has(needed)) caller_.RequireOnBucketType(needed, KeyOfRow(target.row).bucket.type);
  return types_;
}

Task<DataTypes::Outcome> GuardedDataTypes::Update(const Target& target, DataTypes::Request& request) {
  caller_.Claim(request.token);
  return With(Rights::kReadWrite, target).Update(target, request);
}

Task<DataTypes::Summary> GuardedDataTypes::FetchAfter(const Target& target, const DataTypes::Request& request,
                                                      const DataTypes::Outcome& outcome, ValueStream& stream) {
  try {
    return ToRead(target).FetchAfter(target, request, outcome, stream);
  } catch (const Error& denied) {
    // The users were read again meanwhile, and a refusal would say that nothing was written.
    throw Error(Code::kOutcomeUnknown, "the update was made, but then {}", denied.what());
  }
}

Task<std::optional<Object>> GuardedObjects::Get(const KeyName& key, const BucketProps& props, Objects::Detail detail,
                                                Lease& memory, std::optional<std::string_view> vtag) {
  caller_.RequireOnBucketType(Rights::kRead, key.bucket.type);
  return objects_.Get(key, props, detail, memory, vtag);
}

void GuardedObjects::Admit(const KeyName& key, Objects::Write& write, Objects::Detail reply) {
  const bool is_blind = write.precondition.empty() && reply == Objects::Detail::kNothing;
  caller_.RequireOnBucketType(is_blind ? Rights::kWrite : Rights::kReadWrite, key.bucket.type);
  caller_.Claim(write.token);
}

Task<Objects::Stored> GuardedObjects::Put(const KeyName& key, const BucketProps& props, Objects::Write& write,
                                          Metadata metadata, std::string value, Objects::Detail reply, Lease& memory) {
  Admit(key, write, reply);
  return objects_.Put(key, props, write, std::move(metadata), std::move(value), reply, memory);
}

Task<Verdict> GuardedObjects::Delete(const KeyName& key, const BucketProps& props, Objects::Write& write) {
  Admit(key, write, Objects::Detail::kNothing);
  const bool may_know = Includes(caller_.user().grants.OnBucketType(key.bucket.type), Rights::kRead);
  const Verdict verdict = co_await objects_.Delete(key, props, write);
  co_return may_know ? verdict : Verdict::kDone;
}

std::unique_ptr<Listing> GuardedListings::ListBuckets(std::string_view type) {
  caller_.RequireOnBucketType(Rights::kRead, type);
  return cellar::ListBuckets(store_, type);
}

std::unique_ptr<Listing> GuardedListings::ListKeys(const BucketName& bucket) {
  caller_.RequireOnBucketType(Rights::kRead, bucket.type);
  return cellar::ListKeys(store_, bucket);
}

std::unique_ptr<Listing> GuardedListings::Query(const BucketName& bucket, const BucketProps& props,
                                                const IndexQuery& query) {
  caller_.RequireOnBucketType(Rights::kRead, bucket.type);
  return indexes_.Query(bucket, props, query);
}

}  // namespace cellar
