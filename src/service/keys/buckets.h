#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "engine/engine.h"
#include "service/keys/bucket_props.h"
#include "service/keys/key_name.h"

namespace cellar {

// Bucket types, and the properties of types and buckets. A type is a namespace of buckets, so every call throws
// kNamespaceNotFound for one that does not exist. Names are validated here. A refused change changes nothing.
class Buckets {
 public:
  explicit Buckets(Engine& engine);

  // Creates the table if need be. Call it once, before anything else.
  Task<> Start();

  // For every request: each thread has a cache of its own. It shows this server's changes at once, and those of other
  // servers on the same store within two seconds. A type that is not found is never cached.
  Task<BucketProps> Find(const BucketName& bucket);

  // All the properties, from the store.
  Task<JsonProps> Describe(const BucketName& bucket);
  Task<JsonProps> DescribeType(std::string_view type);
  // An object of each type's properties, in order of name.
  Task<JsonProps> DescribeTypes();

  // These two leave the properties that they do not name. The default type cannot be changed.
  Task<> Change(const BucketName& bucket, const JsonProps& changes);
  Task<> ChangeType(std::string_view type, const JsonProps& changes);
  // The bucket follows its type again.
  Task<> Reset(const BucketName& bucket);
  // Throws kNamespaceExists.
  Task<> CreateType(std::string_view type, const JsonProps& chosen);

 private:
  using Chosen = std::optional<JsonProps>;

  Task<Chosen> Load(const std::string& row);
  Task<> Rewrite(const std::string& row, const std::function<JsonProps(Chosen)>& edit);
  Task<BucketProps> FindInStore(const BucketName& bucket);

  Engine& engine_;
  TableName table_ = TableName::Internal("buckets");
  uint64_t site_id_ = 0;
  // Cached properties count only while this stays the same.
  std::atomic<uint64_t> generation_;
};

}  // namespace cellar
