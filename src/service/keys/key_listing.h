#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/keys/listing.h"
#include "service/keys/shard_scan.h"

namespace cellar {

// The keys that exist, by the rest of their rows after `prefix`.
ShardScan::Rows KeyRows(const KeyStore& store, std::string_view prefix_with_shard, KeyRange names = {});

// Lists the keys that rows name, with a query's filter, limit and continuation. As it is, a row's name is the key.
class KeyListing : public Listing {
 public:
  struct Options {
    std::optional<std::string> term_regex{};
    int64_t max_results = kUnlimited;
    std::optional<std::string> continuation{};
  };

  // Throws kInvalidArgument or kTooLarge for bad options.
  KeyListing(Engine& engine, ShardScan::Rows rows, Options options);

  Task<bool> Next(Lease& memory, Take take) final;
  [[nodiscard]] std::optional<std::string> continuation() const final;

 protected:
  struct Candidate {
    ShardScan::Row row;
    std::string key;
    std::string term;
    bool is_result = true;
  };

  [[nodiscard]] virtual Candidate CandidateOf(ShardScan::Row row) const;
  virtual Task<> Verify(std::vector<Candidate>& /*candidates*/) { co_return; }
  [[nodiscard]] const std::string& prefix() const { return scan_.prefix(); }

 private:
  Task<std::vector<Candidate>> NextCandidates();

  ShardScan scan_;
  std::optional<std::string> term_regex_;
  int64_t results_left_;
  std::string last_name_;
};

}  // namespace cellar
