#pragma once

#include <absl/container/inlined_vector.h>

#include <compare>
#include <cstdint>
#include <span>

namespace cellar::crdt {

// One site as the writer of one key, for one epoch. It is drawn at random when the site first writes the key, and again
// once the key has been reclaimed or the site has a new id, so no dot is ever used twice.
using Actor = uint64_t;

// Names one change of a key.
struct Dot {
  Actor actor = 0;
  uint64_t counter = 0;

  auto operator<=>(const Dot&) const = default;
};

// The changes of a key that have been seen: for each actor, all up to some counter.
class Clock {
 public:
  [[nodiscard]] uint64_t CounterOf(Actor actor) const;
  [[nodiscard]] bool Covers(const Dot& dot) const { return dot.counter <= CounterOf(dot.actor); }
  [[nodiscard]] bool Covers(const Clock& other) const;

  void Add(const Dot& dot);
  void Clear() { dots_.clear(); }
  void Join(const Clock& other);
  // Forgets that actor's changes after `last`.
  void LimitTo(const Dot& last);
  [[nodiscard]] Clock Intersection(const Clock& other) const;

  // The last dot of each actor, sorted.
  [[nodiscard]] std::span<const Dot> dots() const { return {dots_.data(), dots_.size()}; }
  [[nodiscard]] bool empty() const { return dots_.empty(); }
  bool operator==(const Clock&) const = default;

 private:
  absl::InlinedVector<Dot, 1> dots_;
};

}  // namespace cellar::crdt
