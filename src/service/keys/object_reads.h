#pragma once

#include <optional>
#include <string>

#include "service/keys/objects.h"

// From the cells of a key's row to its object. `memory` is as for Objects.
namespace cellar {

// The default bucket type keeps these among its objects.
bool IsOldCounter(const crdt::Entry& root);
// Throws kRefused for an old counter.
void RequireObject(const crdt::Entry& root);

// Without values.
std::optional<Object> ObjectOf(const std::string& row, const crdt::State& state, const BucketProps& props);

Task<std::optional<Object>> ReadObject(KeyStore& store, const std::string& row, const BucketProps& props,
                                       Objects::Detail detail, Lease& memory);

// Gives its value to a sibling that was read without, and reads no other's. False if it has been replaced since.
Task<bool> LoadValue(KeyStore& store, const KeyName& key, Sibling& sibling, Lease& memory);

}  // namespace cellar
