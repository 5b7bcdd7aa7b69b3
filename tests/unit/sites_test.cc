// Single stories of simulated sites: what replication costs, and what chance rarely brings about.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "support/simulated_sites.h"

namespace cellar::test {
namespace {

using crdt::Kind;
using std::chrono::seconds;

class Sites : public testing::Test {
 protected:
  // Each dials the one before.
  void StartChain(size_t count, const sites::Settings& settings) {
    for (size_t number = 0; number < count; ++number) {
      all_.push_back(&cluster_.AddPlace(settings));
      if (number != 0) cluster_.Dial(*all_[number], *all_[number - 1]);
    }
    cluster_.StartAll();
    timeline_.RunFor(seconds(3));
    cluster_.is_metered = true;
  }

  static std::string Row(Kind kind, int key) {
    return RowOf({{std::string(NameOf(kind)) + "s", "b"}, std::to_string(key)});
  }

  void Update(int key, const crdt::Operation& operation, size_t site = 0) {
    const DataTypes::Target target{Row(operation.kind, key), operation.kind, 0};
    const DataTypes::Request request{operation};
    timeline_.Await(all_[site]->servers.front()->data_types.Update(target, request));
  }

  void Count(int key) { Update(key, {.kind = Kind::kCounter, .amount = 1}); }

  void FillSet(int members, size_t site = 0) {
    for (int next = 0; next < members;) {
      crdt::Operation adds{Kind::kSet};
      while (adds.members.size() < 250) adds.members.push_back({fmt::format("{}", (site * members) + next++)});
      Update(0, adds, site);
    }
  }

  void Restore(size_t site, const Disk& backup) {
    cluster_.Stop(*all_[site], 0, true);
    all_[site]->disk = backup;
    all_[site]->settings.place += " restored";
  }

  // Returns the bytes that were sent about keys since the last call.
  size_t Rest(Duration duration = seconds(20)) {
    timeline_.RunFor(duration);
    EXPECT_EQ(cluster_.Unrest(all_), "");
    return std::exchange(cluster_.key_bytes, 0);
  }

  Timeline timeline_{1};
  Cluster cluster_{timeline_};
  std::vector<Place*> all_;
};

TEST_F(Sites, AChangeOfALargeSetSendsAboutOneMemberOverEachHop) {
  constexpr size_t kBytesPerHop = 250;
  StartChain(3, {});
  FillSet(10'000);
  EXPECT_GT(Rest(), 200'000U);
  Update(0, {.kind = Kind::kSet, .members = {{"one more"}}});
  EXPECT_LT(Rest(), 2 * kBytesPerHop);
  EXPECT_EQ(StateOf(all_.back()->disk.keys().at(Row(Kind::kSet, 0))).head.size, 10'001U);
  // Each site then drops the veto, and tells the others.
  Update(0, {.kind = Kind::kSet, .members = {{"7", true}}});
  EXPECT_LT(Rest(), 10 * kBytesPerHop);
  EXPECT_EQ(StateOf(all_.back()->disk.keys().at(Row(Kind::kSet, 0))).head.size, 10'000U);
}

TEST_F(Sites, AComparisonRepairsDifferencesAtACostThatFollowsTheirNumber) {
  constexpr int kKeys = 10'000;
  constexpr seconds kInterval{60};
  StartChain(2, {.comparison_interval = kInterval});
  for (int key = 0; key < kKeys; ++key) Count(key);
  const MemoryStore::Table earlier = all_.front()->disk.keys();
  Rest();
  EXPECT_LT(Rest(kInterval), 1000U);
  for (const int differences : {1, 10, 100}) {
    for (int key = 0; key < differences; ++key) Count(key);
    Rest();
    // Half are missing, and half are out of date.
    for (int key = 0; key < differences; ++key) {
      const std::string row = Row(Kind::kCounter, key);
      MemoryStore::Table& rows = all_.back()->disk.keys();
      rows.erase(row);
      if (key % 2 == 0) continue;
      const Column head = KeyRow::Single(KeyRow::kHeadFamily);
      rows[row][head] = earlier.at(row).at(head);
    }
    ASSERT_NE(cluster_.Unrest(all_), "");
    // A comparison may be under way, and past those rows.
    EXPECT_LT(Rest(2 * kInterval), 2000U + (4000U * differences)) << differences;
  }
}

TEST_F(Sites, ADeadPeerCostsBoundedMemoryAndAHotKeyBoundedDisk) {
  StartChain(2, {.backlog_bytes = 8 * kKiB});
  FillSet(250);
  Rest();
  cluster_.Stop(*all_.back(), 0, true);
  for (int key = 0; key < 2000; ++key) Count(key);
  for (int add = 0; add < 6000; ++add) Update(0, {.kind = Kind::kSet, .members = {{std::to_string(add % 300)}}});

  const sites::SiteStatus status = timeline_.Await(all_.front()->servers.front()->site.Status());
  EXPECT_GT(status.peers.at(0).queued_keys, 0U);
  EXPECT_LE(status.peers.at(0).queued_keys, 32U);
  const MemoryStore::Row& row = all_.front()->disk.keys().at(Row(Kind::kSet, 0));
  const auto records = std::ranges::count(row, KeyRow::kFeedFamily, [](const auto& cell) { return cell.first.family; });
  EXPECT_NEAR(records, 4096 + 300, 2);

  cluster_.StartAll();
  Rest();
  EXPECT_EQ(all_.back()->disk.keys().size(), 2001U);
}

TEST_F(Sites, SitesThatAllWriteALargeSetGoBackToSendingOnlyChanges) {
  StartChain(3, {.range_entries = 100});
  cluster_.Dial(*all_.front(), *all_.back());
  // Each begins again with a set of its own, which has no feed.
  for (size_t site = 0; site < 3; ++site) {
    Restore(site, {});
    cluster_.Cut(*all_[site], *all_[(site + 1) % 3], seconds(2));
  }
  cluster_.StartAll();
  for (size_t site = 0; site < 3; ++site) FillSet(500, site);

  constexpr size_t kAdds = 600;
  size_t added = 0;
  for (int spell = 0; spell < 3; ++spell) {
    cluster_.key_bytes = 0;
    for (size_t add = 0; add < kAdds; ++add) {
      Update(0, {.kind = Kind::kSet, .members = {{fmt::format("new {}", added++)}}}, add % 3);
      timeline_.RunFor(std::chrono::milliseconds(5));
    }
  }
  EXPECT_LT(cluster_.key_bytes, kAdds * 2000);
  for (Place* place : all_) {
    EXPECT_GT(StateOf(place->disk.keys().at(Row(Kind::kSet, 0))).head.size, 1500 + added - 100);
  }
  Rest();
}

TEST_F(Sites, TwoRestoredSitesThatMeetFirstDoNotBringBackADeletedKey) {
  StartChain(3, {});
  Count(0);
  Rest();
  const std::array backups{all_[0]->disk, all_[1]->disk};
  const KeyName name{{"counters", "b"}, "0"};
  const BucketProps props{.datatype = Kind::kCounter};
  const Objects::Write write;
  timeline_.Await(all_[0]->servers.front()->objects.Delete(name, props, write));
  Rest();
  ASSERT_EQ(all_[2]->disk.keys().size(), 0U);

  cluster_.Cut(*all_[1], *all_[2], seconds(10));
  for (size_t site = 0; site < 2; ++site) Restore(site, backups.at(site));
  cluster_.StartAll();
  timeline_.RunFor(seconds(30));
  for (Place* place : all_) {
    EXPECT_FALSE(place->disk.book().has_rejoining());
    for (const auto& [key, row] : place->disk.keys()) EXPECT_FALSE(StateOf(row).exists()) << place->number;
  }
}

TEST_F(Sites, SitesThatAreAllRestoredRejoinEachOther) {
  StartChain(4, {});
  Count(0);
  Rest();
  for (size_t site = 0; site < 4; ++site) Restore(site, Disk(all_[site]->disk));
  cluster_.StartAll();
  Count(1);
  Rest(seconds(30));
  EXPECT_EQ(all_.back()->disk.keys().size(), 2U);
}

}  // namespace
}  // namespace cellar::test
