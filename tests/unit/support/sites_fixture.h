#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "support/simulated_sites.h"

namespace cellar::test {

// Simulated sites without chance faults. Keys are numbered, and so are sites.
class Sites : public testing::Test {
 protected:
  // Each dials the one before.
  void StartChain(size_t count, const sites::Settings& settings) {
    for (size_t number = 0; number < count; ++number) {
      all_.push_back(&cluster_.AddPlace(settings));
      if (number != 0) cluster_.Dial(*all_[number], *all_[number - 1]);
    }
    cluster_.StartAll();
    timeline_.RunFor(std::chrono::seconds(3));
    cluster_.is_metered = true;
  }

  Server& At(size_t site) { return *all_[site]->servers.front(); }

  static KeyName Name(crdt::Kind kind, int key) {
    return {{std::string(NameOf(kind)) + "s", "b"}, std::to_string(key)};
  }
  static std::string Row(crdt::Kind kind, int key) { return RowOf(Name(kind, key)); }

  void Update(int key, const crdt::Operation& operation, size_t site = 0) {
    const DataTypes::Target target{Row(operation.kind, key), operation.kind, 0};
    const DataTypes::Request request{operation};
    timeline_.Await(At(site).data_types.Update(target, request));
  }

  void Count(int key, size_t site = 0) { Update(key, {.kind = crdt::Kind::kCounter, .amount = 1}, site); }

  void FillSet(int members, size_t site = 0) {
    for (int next = 0; next < members;) {
      crdt::Operation adds{crdt::Kind::kSet};
      while (adds.members.size() < 250) adds.members.push_back({fmt::format("{}", (site * members) + next++)});
      Update(0, adds, site);
    }
  }

  // The site is left down.
  void RollBack(size_t site, const Disk& snapshot) {
    cluster_.Stop(*all_[site], 0, true);
    all_[site]->disk = snapshot;
  }
  void Restore(size_t site, const Disk& backup) {
    RollBack(site, backup);
    all_[site]->settings.place += " restored";
  }

  // Returns the bytes that were sent about keys since the last call.
  size_t Rest(Duration duration = std::chrono::seconds(20)) {
    timeline_.RunFor(duration);
    EXPECT_EQ(cluster_.Unrest(all_), "");
    return std::exchange(cluster_.key_bytes, 0);
  }

  Timeline timeline_{1};
  Cluster cluster_{timeline_};
  std::vector<Place*> all_;
};

}  // namespace cellar::test
