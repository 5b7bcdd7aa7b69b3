#pragma once

#include <optional>
#include <string>

#include "service/keys/objects.h"

// From the cells of a key's row to its object. `memory` is as for Objects.
namespace cellar {

// The default bucket type keeps these among its objects. Sites that were apart can leave a key with both.
bool IsOldCounter(const crdt::Entry& root);
// Throws kRefused for an old counter.
void RequireObject(const crdt::Entry& root);

// Without values.
std::optional<Object> ObjectOf(const std::string& row, const crdt::State& state, const BucketProps& props);

Task<std::optional<Object>> ReadObject(KeyStore& store, const std::string& row, const BucketProps& props,
                                       Objects::Detail detail, Lease& memory,
                                       std::optional<std::string_view> vtag = {});

}  // namespace cellar
