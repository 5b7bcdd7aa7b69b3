#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "service/keys/index_term.h"

// Riak's plain objects, as every protocol sees them.
namespace cellar {

struct Link {
  std::string bucket;
  std::string key;
  std::string tag;
};

// What a client stores beside a value. All of it may be any bytes, and an empty string was not given.
struct Metadata {
  std::string content_type{};
  std::string charset{};
  std::string content_encoding{};
  std::vector<Link> links{};
  // Over HTTP a name is the whole header's, such as X-Riak-Meta-Color.
  std::vector<std::pair<std::string, std::string>> user{};
  // When read they are normal, sorted and distinct.
  std::vector<IndexTerm> terms{};
};

struct Sibling {
  // Letters and digits that name this write.
  std::string vtag;
  uint64_t modified_us = 0;
  // What a delete leaves beside the values that it had not seen.
  bool is_tombstone = false;
  Metadata metadata{};
  size_t value_bytes = 0;
  // Empty unless values were asked for.
  std::string value{};
};

struct Object {
  // HTTP's entity tag, without quotes: a lone sibling's vtag, or one that stands for them all.
  [[nodiscard]] std::string etag() const;
  [[nodiscard]] uint64_t modified_us() const { return siblings.back().modified_us; }

  std::string vclock;
  // Oldest first. At least one is no tombstone.
  std::vector<Sibling> siblings;
};

enum class Verdict : uint8_t { kDone, kNotFound, kMatchFound, kModified };

// What a request asks of the stored object. Among tags, "*" stands for any object.
struct Precondition {
  // kDone if it holds. `object` is null if there is none.
  [[nodiscard]] Verdict Judge(const Object* object) const;
  [[nodiscard]] bool empty() const { return !vclock && !match && !none_match && !unmodified_since_s; }

  // These three fail with kNotFound or kModified. The last always holds for a missing object.
  std::optional<std::string> vclock{};
  std::optional<std::vector<std::string>> match{};
  std::optional<int64_t> unmodified_since_s{};
  // Fails with kMatchFound.
  std::optional<std::vector<std::string>> none_match{};
};

}  // namespace cellar
