#include "service/sites/context.h"

#include <boost/json/object.hpp>

namespace cellar::sites {

Task<uint32_t> DatatypeOf(const Context& context, const std::string& row) {
  if (Buckets::HoldsProps(row)) co_return 0;
  const std::string type = KeyOfRow(row).bucket.type;
  if (const auto known = context.datatypes.find(type); known != context.datatypes.end()) co_return known->second;
  const JsonProps all = co_await context.buckets.DescribeType(type);
  const std::optional<crdt::Kind> kind = BucketProps::Of(all).datatype;
  co_return context.datatypes[type] = kind ? static_cast<uint32_t>(*kind) : 0;
}

}  // namespace cellar::sites
