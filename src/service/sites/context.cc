#include "service/sites/context.h"

namespace cellar::sites {

Task<uint32_t> DatatypeOf(Buckets& buckets, const std::string& row) {
  if (Buckets::HoldsProps(row)) co_return 0;
  // Only a type has a datatype, and one name for all its buckets keeps the cache small.
  const BucketName any{KeyOfRow(row).bucket.type, "any"};
  const BucketProps props = co_await buckets.Find(any);
  co_return props.datatype ? static_cast<uint32_t>(*props.datatype) : 0;
}

}  // namespace cellar::sites
