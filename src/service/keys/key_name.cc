#include "service/keys/key_name.h"

#include <absl/random/random.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/ordered_bytes.h"
#include "model/limits.h"

namespace cellar {
namespace {

// With an index's name and term, and every byte escaped, they still fit a row key.
constexpr size_t kBucketBytesMax = kKiB;
constexpr size_t kKeyBytesMax = 8 * kKiB;

void ValidateName(std::string_view what, std::string_view name, size_t bytes_max) {
  if (name.empty()) throw Error(Code::kInvalidArgument, "the {} must not be empty", what);
  if (name.size() > bytes_max) {
    throw Error(Code::kTooLarge, "the {} is {} bytes long; the limit is {}", what, name.size(), bytes_max);
  }
}

}  // namespace

void Validate(const BucketName& bucket) {
  ValidateName("bucket type", bucket.type, kNameBytesMax);
  ValidateName("bucket", bucket.name, kBucketBytesMax);
}

void Validate(const KeyName& key) {
  Validate(key.bucket);
  ValidateName("key", key.key, kKeyBytesMax);
}

std::string TypePrefix(int shard, std::string_view type) {
  std::string prefix(1, static_cast<char>(shard));
  AppendPart(prefix, type);
  return prefix;
}

std::string BucketPrefix(int shard, const BucketName& bucket) {
  std::string prefix = TypePrefix(shard, bucket.type);
  AppendPart(prefix, bucket.name);
  return prefix;
}

std::string RowOf(const KeyName& key) {
  std::string row = BucketPrefix(0, key.bucket) + key.key;
  row.front() = static_cast<char>(StableHash(std::string_view(row).substr(1)) % kShards);
  return row;
}

KeyName KeyOfRow(std::string_view row) {
  row.remove_prefix(1);
  KeyName key;
  key.bucket.type = TakePart(row);
  key.bucket.name = TakePart(row);
  key.key = row;
  return key;
}

std::vector<std::string> ShardSplitKeys() {
  std::vector<std::string> keys;
  for (int shard = 1; shard < kShards; ++shard) keys.emplace_back(1, static_cast<char>(shard));
  return keys;
}

std::string GenerateKey() {
  thread_local absl::BitGen random;
  return fmt::format("{:016x}{:016x}", absl::Uniform<uint64_t>(random), absl::Uniform<uint64_t>(random));
}

}  // namespace cellar
