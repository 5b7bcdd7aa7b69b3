#pragma once

#include <map>

#include "service/keys/buckets.h"
#include "service/keys/index_entries.h"
#include "service/keys/key_store.h"
#include "service/keys/sweeper.h"
#include "service/sites/membership.h"

namespace cellar::sites {

// What the parts of replication share.
struct Context {
  KeyStore& keys;
  Sweeper& sweeper;
  Buckets& buckets;
  IndexEntries& index_entries;
  Membership& membership;
  Scheduler& scheduler;
  const Settings& settings;
  // Of the bucket types that DatatypeOf() has found. A type never changes its own, nor goes.
  mutable std::map<std::string, uint32_t> datatypes{};
};

// The row's crdt::Kind, as pb::Key has it. Throws kNamespaceNotFound.
Task<uint32_t> DatatypeOf(const Context& context, const std::string& row);

}  // namespace cellar::sites
