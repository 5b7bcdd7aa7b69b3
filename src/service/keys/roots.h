#pragma once

#include <absl/functional/function_ref.h>

#include <span>
#include <string>

#include "service/keys/key_store.h"

namespace cellar {

// Shows the root entry of each key, by its position, without holding them all. A missing key's is empty. The calls
// may come from any thread, one at a time.
using RootVisitor = absl::FunctionRef<void(size_t index, const crdt::Entry& root)>;
Task<> ReadRoots(KeyStore& store, std::span<const std::string> rows, RootVisitor visit);

}  // namespace cellar
