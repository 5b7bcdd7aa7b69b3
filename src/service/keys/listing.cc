#include "service/keys/listing.h"

#include "base/bytes.h"
#include "base/ordered_bytes.h"
#include "service/keys/key_listing.h"

namespace cellar {
namespace {

// Reads a few keys, and jumps over the rest of the last one's bucket.
class BucketListing final : public Listing {
 public:
  BucketListing(KeyStore& store, std::string_view type) : scan_(store.engine(), KeyRows(store, TypePrefix(0, type))) {}

  Task<bool> Next(Lease& memory, Take take) override {
    constexpr int64_t kShardRowsMax = 8;
    co_await memory.WaitFor(scan_.memory_bytes());
    const std::vector<ShardScan::Row> rows = co_await scan_.NextPage(kShardRowsMax);
    std::string next_bucket;
    for (const ShardScan::Row& row : rows) {
      if (row.name < next_bucket) continue;
      std::string_view key = row.name;
      take(TakePart(key), {});
      next_bucket = PrefixEnd(row.name.substr(0, row.name.size() - key.size()));
    }
    if (!scan_.done() && next_bucket > scan_.place()) scan_.MoveTo(std::move(next_bucket));
    memory.Release();
    co_return !scan_.done();
  }

  [[nodiscard]] std::optional<std::string> continuation() const override { return std::nullopt; }

 private:
  ShardScan scan_;
};

}  // namespace

std::unique_ptr<Listing> ListKeys(KeyStore& store, const BucketName& bucket) {
  Validate(bucket);
  return std::make_unique<KeyListing>(store.engine(), KeyRows(store, BucketPrefix(0, bucket)), KeyListing::Options());
}

std::unique_ptr<Listing> ListBuckets(KeyStore& store, std::string_view type) {
  return std::make_unique<BucketListing>(store, type);
}

}  // namespace cellar
