#pragma once

#include <span>
#include <vector>

#include "service/sites/backlog.h"
#include "service/sites/row_reads.h"

namespace cellar::sites {

// What one peer is to be sent of one key.
struct Parcel {
  enum class Plan : uint8_t {
    kNothing,
    kSend,
    kReadAgain,
    // The key is being deleted, and may hold cells that are no part of its state.
    kSweep,
  };

  Backlog::Item* item = nullptr;
  Plan plan = Plan::kReadAgain;
  pb::Key key{};
  // That of the outbox, which the peer has reached once it has the parcel. For a probe, once it covers `clock`.
  uint64_t position = 0;
  // If so the peer will still lack some of what was read.
  bool is_partial = false;
  bool has_outbox = false;
  // Only a probe has the rest. The digest is zero if the key has moved on from the clock.
  bool is_probe = false;
  // The clock is that of a copy which came here, and the feed goes on from it.
  bool follows_copy = false;
  crdt::Clock clock{};
  uint64_t digest = 0;
};

// Reads the keys, and picks for each the least that the peer can merge: the feed, the whole of a small key, some
// siblings of a large object, or for a large value a probe.
Task<std::vector<Parcel>> Pack(const Context& context, uint64_t peer, std::span<Backlog::Item* const> items);

// The entries that were read, with the root.
void SetRange(pb::Key& key, crdt::State state, std::string low, std::string high);

}  // namespace cellar::sites
