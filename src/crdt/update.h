#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "crdt/operation.h"
#include "crdt/sketch.h"
#include "crdt/state.h"

namespace cellar::crdt {

// An operation laid out as steps, each on one entry. It borrows the operation.
class Update {
 public:
  struct Step {
    enum class Action : uint8_t {
      kRenew,           // Marks a member, set or map as present, with a new dot.
      kRenewIfPresent,  // For a set or map that is only removed from, without a context.
      kRemoveMember,
      kRemoveField,
      kCount,
      kAssign,
      kSetFlag,
      kObserve,
    };

    Action action;
    std::string path;
    Kind kind;
    const Operation* operation = nullptr;
  };

  // Throws kInvalidArgument or kTooLarge for what no state could accept.
  Update(const Operation& operation, std::optional<Clock> context, int precision = kPrecisionDefault);

  // Their paths are all the entries that the update reads or writes.
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

  // Returns nothing if a condition fails. Throws kRefused if a counter would overflow. In both cases the state must
  // be discarded.
  [[nodiscard]] std::optional<Delta> Apply(State& state, const Site& site) const;

 private:
  // Returns whether the operation would create its value.
  bool Plan(const Operation& operation, const std::string& path, size_t depth);
  bool PlanMembers(const Operation& set, const std::string& path);
  bool PlanFields(const Operation& map, const std::string& path, size_t depth);
  void PlanSketch(const Operation& sketch);
  void Add(Step step);

  [[nodiscard]] bool IsUnchanged(Edit& edit, const Step& assignment) const;
  void Take(Edit& edit, const Step& step) const;
  void ObserveMembers(Edit& edit, const Step& step) const;

  std::optional<Clock> context_;
  int precision_;
  std::vector<Step> steps_;
  // Of a HyperLogLog's new members, sorted.
  std::vector<uint64_t> hashes_;
};

// Removes all that the site has seen of a key, and leaves the root sweeping unless the kind is scalar.
Delta RemoveAll(State& state, const Site& site, Kind kind);
// The same for a key that no other site need hear of. It starts afresh, with no clock and no actor.
Delta Discard(State& state);

}  // namespace cellar::crdt
