// Single stories of simulated sites: what replication costs.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "support/sites_fixture.h"

namespace cellar::test {
namespace {

using crdt::Kind;
using std::chrono::seconds;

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

  const sites::SiteStatus status = timeline_.Await(At(0).site.Status());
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

TEST_F(Sites, AFeedOfManyRecordsIsSentAsChangesAndThenDropped) {
  StartChain(2, {});
  FillSet(20'000);
  const size_t whole = Rest();
  cluster_.Stop(*all_.back(), 0, false);
  for (int add = 0; add < 9000; ++add) Update(0, {.kind = Kind::kSet, .members = {{std::to_string(add % 10)}}});
  cluster_.StartAll();
  EXPECT_LT(Rest(), whole / 10);
}

TEST_F(Sites, ManyLargeKeysGoInCallsOfBoundedSize) {
  StartChain(2, {});
  cluster_.Stop(*all_.back(), 0, false);
  for (int key = 0; key < 100; ++key) Update(key, {.kind = Kind::kRegister, .value = std::string(200 * kKiB, 'v')});
  cluster_.key_messages = 0;
  cluster_.StartAll();
  const size_t bytes = Rest();
  EXPECT_EQ(all_.back()->disk.keys().size(), 100U);
  EXPECT_LT(bytes / cluster_.key_messages, 3 * kMiB);
}

}  // namespace
}  // namespace cellar::test
