#pragma once

#include <optional>
#include <string>
#include <vector>

#include "crdt/update.h"
#include "crdt/value.h"

namespace cellar::test {

// A value as text, such as `n_counter(3) s_set(a b ) `.
class ValueText final : public crdt::ValueSink {
 public:
  void Counter(crdt::Total total) override;
  void Register(std::string_view value) override { text.append(value); }
  void Flag(bool enabled) override { text.append(enabled ? "on" : "off"); }
  void Estimate(uint64_t members) override { Counter(members); }
  void Member(std::string_view member) override { text.append(member).append(" "); }
  void BeginField(std::string_view name, crdt::Kind kind) override;
  void EndField(crdt::Kind /*kind*/) override { text.append(") "); }

  std::string text;
};

constexpr std::string_view kMissing = "missing";

// One key at one site, held whole in memory. Its state goes through the stored format after each change.
class Replica {
 public:
  Replica(crdt::Kind kind, uint64_t site_id, bool has_peers = true)
      : site{site_id, site_id * 1000, 0, has_peers}, kind_(kind) {}

  // False if a condition failed.
  bool Apply(const crdt::Operation& operation, std::optional<crdt::Clock> context = {},
             int precision = crdt::kPrecisionDefault);
  void Delete() { Record(crdt::RemoveAll(state, site, kind_)); }
  // Visits at most this many entries, and returns whether all sweeps are finished.
  bool Sweep(size_t entries_max = SIZE_MAX);

  // False if the delta has to wait.
  bool Receive(const crdt::Delta& delta);
  void MergeWhole(const crdt::State& other) { Receive(crdt::WholeDelta(other, state.entries)); }

  [[nodiscard]] std::string Value() const;
  [[nodiscard]] const crdt::Clock& clock() const { return state.head.clock; }

  crdt::Site site;
  crdt::State state;
  // Every change, local or merged, in order.
  std::vector<crdt::Delta> log;

 private:
  void Record(crdt::Delta delta);

  crdt::Kind kind_;
};

}  // namespace cellar::test
