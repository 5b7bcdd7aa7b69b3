#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "protocol/riak_pb/call.h"

namespace cellar::riak_pb {

// A quorum is a count, or one of these words, whose numbers count down from the first's.
constexpr auto kQuorumWords = std::to_array<std::string_view>({"one", "quorum", "all", "default"});
constexpr uint32_t kFirstQuorumWord = std::numeric_limits<uint32_t>::max() - 1;

inline std::optional<std::string_view> QuorumWord(uint32_t number) {
  const uint32_t index = kFirstQuorumWord - number;
  return index < kQuorumWords.size() ? std::optional(kQuorumWords.at(index)) : std::nullopt;
}

// The bucket's properties, once whichever quorums the request has are found to suit them. One not sent reads as zero.
template <typename Message>
Task<BucketProps> CheckedProps(const Call& call, const BucketName& bucket, const Message& request) {
  const BucketProps props = co_await call.services.buckets.Find(bucket);
  const auto check = [&props](std::string_view name, uint32_t number) {
    if (!QuorumWord(number)) ValidateQuorum(name, uint64_t{number}, props);
  };
  if constexpr (requires { request.r(); }) check("r", request.r());
  if constexpr (requires { request.pr(); }) check("pr", request.pr());
  if constexpr (requires { request.w(); }) check("w", request.w());
  if constexpr (requires { request.dw(); }) check("dw", request.dw());
  if constexpr (requires { request.pw(); }) check("pw", request.pw());
  if constexpr (requires { request.rw(); }) check("rw", request.rw());
  if constexpr (requires { request.n_val(); }) check("n_val", request.n_val());
  if constexpr (requires { request.node_confirms(); }) check("node_confirms", request.node_confirms());
  co_return props;
}

}  // namespace cellar::riak_pb
