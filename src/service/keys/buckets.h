#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "base/error.h"
#include "service/keys/bucket_props.h"
#include "service/keys/key_name.h"
#include "service/keys/key_store.h"

namespace cellar {

// Bucket types, and the properties of types and buckets. A type is a namespace of buckets, so every call throws
// kNamespaceNotFound for one that does not exist. Names are validated here. A refused change changes nothing.
class Buckets {
 public:
  explicit Buckets(KeyStore& store);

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

  // For changes that come from other sites. Properties are rows of the key store, which sort before all others.
  static bool HoldsProps(std::string_view row);
  // Of the bucket type of the key in this row.
  static std::string TypeRowOf(std::string_view row);
  // Two sites have made the same type with different datatypes.
  struct Clash : Error {
    explicit Clash(std::string_view type)
        : Error(Code::kRefused, "bucket type {} has another datatype at each site, so its keys are not shared",
                Quoted(type)) {}
  };
  // Throws Clash, as a type's datatype cannot change under its keys.
  static void RequireSameDatatype(std::string_view row, const crdt::Entry& ours, const crdt::Entry& theirs);
  void NoteChange();

 private:
  using Chosen = std::optional<JsonProps>;

  Task<Chosen> Load(const std::string& row);
  Task<> Rewrite(const std::string& row, const std::function<JsonProps(Chosen)>& edit);
  Task<BucketProps> FindInStore(const BucketName& bucket);

  KeyStore& store_;
  // Cached properties count only while this stays the same.
  std::atomic<uint64_t> generation_;
};

}  // namespace cellar
