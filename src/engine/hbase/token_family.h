#pragma once

#include <string>
#include <string_view>

#include "model/token.h"

// The family in which a table keeps what Cellar adds to its rows. Clients of Cellar never see it. This is stored:
// never change it.
//
//   qualifier := 01                      the fence: logical_time:i64 unique:u64
//              | FF token_id:16          a token's record, as TokenUse writes it
//
// Every write that depends on this family replaces the fence, on condition that it is still the one that was read.
namespace cellar::hbase {

constexpr std::string_view kTokenFamily = "_cellar";
constexpr std::string_view kFenceQualifier = "\x01";

inline Column FenceColumn() { return {std::string(kTokenFamily), std::string(kFenceQualifier)}; }
inline Column RecordColumn(const Token& token) {
  return {std::string(kTokenFamily), "\xff" + std::string(BytesOf(token.id))};
}

}  // namespace cellar::hbase
