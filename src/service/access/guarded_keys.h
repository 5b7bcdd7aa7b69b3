#pragma once

#include "service/access/caller.h"
#include "service/keys/buckets.h"
#include "service/keys/data_types.h"
#include "service/keys/indexes.h"
#include "service/keys/objects.h"

// Riak's buckets and keys, for one caller, whose rights are those on the bucket type.
namespace cellar {

class GuardedBuckets {
 public:
  GuardedBuckets(Buckets& buckets, Caller& caller) : buckets_(buckets), caller_(caller) {}

  Task<BucketProps> Find(const BucketName& bucket);
  Task<JsonProps> Describe(const BucketName& bucket);
  Task<JsonProps> DescribeType(std::string_view type);
  // These need admin.
  Task<> Change(const BucketName& bucket, const JsonProps& changes);
  Task<> ChangeType(std::string_view type, const JsonProps& changes);
  Task<> Reset(const BucketName& bucket);

 private:
  Buckets& With(Rights needed, std::string_view type);

  Buckets& buckets_;
  Caller& caller_;
};

// An update needs the right to read too: whether it succeeds tells of members, values and totals.
class GuardedDataTypes {
 public:
  using Target = DataTypes::Target;
  using Summary = DataTypes::Summary;

  GuardedDataTypes(DataTypes& types, Caller& caller) : types_(types), caller_(caller) {}

  Task<Summary> Fetch(const Target& target, ValueStream& stream) { return ToRead(target).Fetch(target, stream); }
  Task<Summary> Summarize(const Target& target) { return ToRead(target).Summarize(target); }
  Task<Summary> Size(const Target& target) { return ToRead(target).Size(target); }
  Task<DataTypes::Membership> Contains(const Target& target, const std::string& member) {
    return ToRead(target).Contains(target, member);
  }
  Task<DataTypes::Page> FetchMembers(const Target& target, const std::string& first, int64_t count,
                                     ValueStream& stream) {
    return ToRead(target).FetchMembers(target, first, count, stream);
  }
  // The request's token becomes the caller's.
  Task<DataTypes::Outcome> Update(const Target& target, DataTypes::Request& request);
  Task<Summary> FetchAfter(const Target& target, const DataTypes::Request& request, const DataTypes::Outcome& outcome,
                           ValueStream& stream);

 private:
  DataTypes& With(Rights needed, const Target& target);
  DataTypes& ToRead(const Target& target) { return With(Rights::kRead, target); }

  DataTypes& types_;
  Caller& caller_;
};

// A write that has a precondition or returns the object needs the right to read too. Its token becomes the caller's.
class GuardedObjects {
 public:
  GuardedObjects(Objects& objects, Caller& caller) : objects_(objects), caller_(caller) {}

  Task<std::optional<Object>> Get(const KeyName& key, const BucketProps& props, Objects::Detail detail, Lease& memory,
                                  std::optional<std::string_view> vtag = {});
  Task<Objects::Stored> Put(const KeyName& key, const BucketProps& props, Objects::Write& write, Metadata metadata,
                            std::string value, Objects::Detail reply, Lease& memory);
  // A caller who cannot read is told kDone for a missing key too.
  Task<Verdict> Delete(const KeyName& key, const BucketProps& props, Objects::Write& write);

 private:
  void Admit(const KeyName& key, Objects::Write& write, Objects::Detail reply);

  Objects& objects_;
  Caller& caller_;
};

class GuardedListings {
 public:
  GuardedListings(KeyStore& store, Indexes& indexes, Caller& caller)
      : store_(store), indexes_(indexes), caller_(caller) {}

  std::unique_ptr<Listing> ListBuckets(std::string_view type);
  std::unique_ptr<Listing> ListKeys(const BucketName& bucket);
  std::unique_ptr<Listing> Query(const BucketName& bucket, const BucketProps& props, const IndexQuery& query);

 private:
  KeyStore& store_;
  Indexes& indexes_;
  Caller& caller_;
};

}  // namespace cellar
