#pragma once

#include <string>
#include <vector>

#include "crdt/clock.h"
#include "crdt/kind.h"

// The causal core. A value of any type is a set of entries, each holding the writes that nothing has yet replaced or
// removed. A removal needs no record: a site whose clock covers a dot, and that does not hold its item, has dropped it.
namespace cellar::crdt {

// Orders concurrent assignments.
struct Stamp {
  // Microseconds since 1970, or later if that is needed to follow the assignments replaced.
  uint64_t time = 0;
  uint64_t site = 0;

  auto operator<=>(const Stamp&) const = default;
};

// One write. An item with only a dot says that its member or field is present.
struct Item {
  Dot dot;
  // Counters and HyperLogLogs accumulate: an actor's item sums up all that it wrote since the dot with this counter.
  // Zero for other items.
  uint64_t run = 0;
  Total total = 0;
  Stamp stamp{};
  std::string bytes{};

  [[nodiscard]] bool accumulates() const { return run != 0; }
  bool operator==(const Item&) const = default;
};

// All lists are sorted by dot. Everything after `items` is removal metadata.
struct Entry {
  std::vector<Item> items{};
  // Removes made without a context. An item lives only if its writer had seen them all.
  std::vector<Dot> vetoes{};
  // For each actor, its accumulating item as it was when removed. If the actor carried on with the run, unaware, only
  // what it has added since then counts.
  std::vector<Item> deductions{};
  // Items that this covers are gone, here and in all entries inside this one, even if they are still stored or have
  // yet to arrive. It spares accumulating items, as a deduction must be made in one place.
  Clock removed{};
  // This site has removed what this covers inside the entry, but has not yet visited it all. So removing a field of any
  // size is one small write. Other sites take no notice of it.
  Clock sweeping{};

  [[nodiscard]] bool present() const { return !items.empty(); }
  [[nodiscard]] bool empty() const {
    return items.empty() && vetoes.empty() && deductions.empty() && removed.empty() && sweeping.empty();
  }
  [[nodiscard]] const Item* DeductionFrom(const Item& item) const;
  [[nodiscard]] bool HasVetoBeyond(const Clock& clock) const;
  // The metadata that only matters until every site has it.
  [[nodiscard]] Entry Leftovers() const;
  // The item with the greatest stamp. The entry must be present.
  [[nodiscard]] const Item& Latest() const;
  // Replaces any item with the same dot.
  void Insert(Item item);

  bool operator==(const Entry&) const = default;
};

// The removals that reach an entry from those around it.
struct Removals {
  void Add(const Entry& around);

  Clock all;
  Clock sweeping;
};

// Removes what `context` has seen. Accumulating items go all together, or if one is unseen not at all.
void RemoveSeen(Entry& entry, const Clock& context, bool keeps_metadata);

// Carries out the removals that reach an entry, its own too.
void Settle(Entry& entry, const Removals& around, bool keeps_metadata);

// Merges another site's entry for the same path. Each clock is that of the site's whole key.
void Merge(Entry& ours, const Clock& our_clock, const Entry& theirs, const Clock& their_clock);

}  // namespace cellar::crdt
