#pragma once

#include <string>
#include <string_view>
#include <vector>

// The names of data types and objects, and the rows that hold them. This is stored: never change it.
//
//   row := shard:u8 part(type) part(bucket) key        part() is in base/ordered_bytes.h
//
// The shard is a hash of the rest, so that keys made in order still spread over a cluster's regions.
namespace cellar {

constexpr std::string_view kDefaultBucketType = "default";
constexpr int kShards = 16;

struct BucketName {
  std::string type{kDefaultBucketType};
  std::string name;

  auto operator<=>(const BucketName&) const = default;
};

struct KeyName {
  BucketName bucket;
  std::string key;
};

// These throw kInvalidArgument for an empty name and kTooLarge for a long one.
void Validate(const BucketName& bucket);
void Validate(const KeyName& key);

std::string TypePrefix(int shard, std::string_view type);
std::string BucketPrefix(int shard, const BucketName& bucket);
// It also names the key in contexts.
std::string RowOf(const KeyName& key);
// Throws kCorruption.
KeyName KeyOfRow(std::string_view row);
// Where each shard but the first begins.
std::vector<std::string> ShardSplitKeys();

// For a write that names no key: 128 random bits, as letters and digits.
std::string GenerateKey();

}  // namespace cellar
