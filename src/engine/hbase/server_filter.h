#pragma once

#include <string>
#include <vector>

#include "model/filter/filter.h"

// Filters as a region server takes them. There they have HBase's meaning, which is not always the model's.
namespace cellar::hbase {

// Takes the kinds that filter_split.cc and guard.cc choose; any other throws kInternal.
std::string Serialized(const Filter& filter);
std::string SerializedComparator(const Comparison& test);

inline Filter AllOf(std::vector<Filter> members) {
  return {filters::Combination{filters::Combination::Kind::kAnd, std::move(members)}};
}
inline Filter AnyOf(std::vector<Filter> members) {
  return {filters::Combination{filters::Combination::Kind::kOr, std::move(members)}};
}

inline Comparison EqualTo(std::string bytes) {
  return {Comparison::Op::kEqual, Comparison::Kind::kBinary, std::move(bytes)};
}

Filter WithoutTokenFamily();

}  // namespace cellar::hbase
