#pragma once

#include <memory>
#include <optional>
#include <string>

#include "service/keys/bucket_props.h"
#include "service/keys/index_entries.h"
#include "service/keys/listing.h"

namespace cellar {

struct IndexQuery {
  // Whether results come with terms, if the client asks for them. Riak gives them only for a range.
  [[nodiscard]] bool has_terms() const { return last && !index.starts_with('$'); }

  // Besides those of objects there are $key, whose terms are the keys, and $bucket, which has them all under any term.
  std::string index;
  std::string first;
  // Both ends are included. Absent for an exact match.
  std::optional<std::string> last{};
  // Keeps the terms in which it is found.
  std::optional<std::string> term_regex{};
  int64_t max_results = kUnlimited;
  std::optional<std::string> continuation{};
};

// Queries of secondary indexes. A result is a term that its key had during the query.
class Indexes {
 public:
  Indexes(KeyStore& store, IndexEntries& entries) : store_(store), entries_(entries) {}

  // Results are in order of term and then key, and a key comes once for each of its terms. Throws kInvalidArgument or
  // kTooLarge for a bad query.
  std::unique_ptr<Listing> Query(const BucketName& bucket, const BucketProps& props, const IndexQuery& query);

 private:
  KeyStore& store_;
  IndexEntries& entries_;
};

}  // namespace cellar
