#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "crdt/codec.h"
#include "support/helpers.h"
#include "support/replica.h"

namespace cellar::test {
namespace {

using crdt::Kind;
using crdt::Operation;

constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();

Operation Count(crdt::Total amount) { return {.kind = Kind::kCounter, .name = "n", .amount = amount}; }
Operation Assign(const std::string& value) {
  return {.kind = Kind::kRegister, .name = "r", .value = value, .conditional = true};
}
Operation Add(const std::string& member) { return {.kind = Kind::kSet, .name = "s", .members = {{member, false}}}; }
Operation Remove(const std::string& member) { return {.kind = Kind::kSet, .name = "s", .members = {{member, true}}}; }
Operation InMap(const Operation& update) { return {.kind = Kind::kMap, .name = "m", .updates = {update}}; }
Operation Without(const std::string& name, Kind kind) {
  return {.kind = Kind::kMap, .name = "m", .removes = {{name, kind}}};
}

Operation Observe(int first, int end) {
  Operation sketch{Kind::kHyperLogLog};
  for (int member = first; member < end; ++member) sketch.members.push_back({std::to_string(member)});
  return sketch;
}

struct TwoSites {
  explicit TwoSites(Kind kind) : east(kind, 1), west(kind, 2) {}

  std::string Rejoin() {
    east.Sweep();
    west.Sweep();
    east.MergeWhole(west.state);
    west.MergeWhole(east.state);
    EXPECT_EQ(east.Value(), west.Value());
    return east.Value();
  }

  Replica east;
  Replica west;
};

TEST(CrdtTest, OnlyARemoveWithoutAContextBeatsAConcurrentAdd) {
  for (const bool with_context : {false, true}) {
    TwoSites sites(Kind::kSet);
    sites.east.Apply(Add("x"));
    sites.Rejoin();
    sites.east.Apply(Remove("x"), with_context ? std::optional(sites.east.clock()) : std::nullopt);
    sites.west.Apply(Add("x"));
    EXPECT_EQ(sites.Rejoin(), with_context ? "x " : "");
    sites.west.Apply(Add("x"));
    EXPECT_EQ(sites.Rejoin(), "x ");
  }
}

TEST(CrdtTest, AContextThatIsAheadWaitsForItsAdds) {
  TwoSites sites(Kind::kSet);
  sites.west.Apply(Add("x"));
  sites.east.Apply(Remove("x"), sites.west.clock());
  EXPECT_EQ(sites.Rejoin(), "");
}

TEST(CrdtTest, AContextFromTheFutureCannotRemoveThisSitesLaterAdds) {
  Replica replica(Kind::kSet, 1);
  replica.Apply(Add("x"));
  crdt::Clock future;
  future.Add({replica.state.head.actor, 1000});
  replica.Apply(Remove("x"), future);
  replica.Apply(Add("x"));
  EXPECT_EQ(replica.Value(), "x ");
}

TEST(CrdtTest, ADeleteRemovesOnlyWhatItSaw) {
  TwoSites sites(Kind::kSet);
  sites.east.Apply(Add("old"));
  sites.Rejoin();
  sites.east.Delete();
  sites.west.Apply(Add("e"));
  EXPECT_EQ(sites.Rejoin(), "e ");
}

TEST(CrdtTest, ARemovedNestedFieldStaysRemovedWhenItsMapIsUpdatedConcurrently) {
  TwoSites sites(Kind::kMap);
  sites.east.Apply(InMap(InMap(Add("x"))));
  sites.Rejoin();
  sites.east.Apply(InMap(Without("s", Kind::kSet)), sites.east.clock());
  sites.west.Apply(InMap(InMap(Count(1))));
  EXPECT_EQ(sites.Rejoin(), "m_map(n_counter(1) ) ");
}

TEST(CrdtTest, OnlyConcurrentIncrementsSurviveACountersRemoval) {
  TwoSites sites(Kind::kMap);
  sites.west.Apply(InMap(Count(5)));
  sites.Rejoin();
  sites.east.Apply(Without("n", Kind::kCounter), sites.east.clock());
  sites.west.Apply(InMap(Count(2)));
  EXPECT_EQ(sites.Rejoin(), "n_counter(2) ");
  sites.west.Apply(InMap(Count(1)));
  EXPECT_EQ(sites.Rejoin(), "n_counter(3) ");
}

TEST(CrdtTest, AMergedTotalMayPassSixtyFourBitsAndThenOnlyMoveBack) {
  TwoSites sites(Kind::kCounter);
  sites.east.Apply(Count(kLargest));
  EXPECT_EQ(FailureOf([&] { sites.east.Apply(Count(1)); }), Code::kRefused);
  sites.west.Apply(Count(kLargest));
  EXPECT_EQ(sites.Rejoin(), "18446744073709551614");
  EXPECT_EQ(FailureOf([&] { sites.east.Apply(Count(1)); }), Code::kRefused);
  sites.east.Apply(Count(-4));
  for (int twice = 0; twice < 2; ++twice) sites.west.Apply(Count(-crdt::Total{kLargest} - 1));
  sites.west.Apply(Count(-kLargest + 10));
  EXPECT_EQ(sites.Rejoin(), "-9223372036854775803");
}

TEST(CrdtTest, AnAssignmentFollowsWhatItReplacesWhateverTheClocks) {
  TwoSites sites(Kind::kRegister);
  sites.west.site.now_us = 1'000'000;
  sites.west.Apply(Assign("from a fast clock"));
  sites.Rejoin();
  sites.east.Apply(Assign("east"));
  EXPECT_EQ(sites.Rejoin(), "east");
  // Equal times: the greater site id wins.
  sites.west.site.now_us = 0;
  sites.west.Apply(Assign("west"));
  sites.east.Apply(Assign("east again"));
  EXPECT_EQ(sites.Rejoin(), "west");
}

TEST(CrdtTest, AConditionOnAMapsRegisterSeesItsRemovalAndNoOtherChange) {
  Replica map(Kind::kMap, 1, false);
  map.Apply(InMap(InMap(Assign("first"))));
  const crdt::Clock read = map.clock();
  map.Apply(Without("m", Kind::kMap));
  EXPECT_FALSE(map.Apply(InMap(InMap(Assign("second"))), read));
  EXPECT_TRUE(map.Apply(InMap(Assign("another")), read));
  EXPECT_FALSE(map.Apply(InMap(Assign("another again")), read));
  // However many removals follow.
  for (int number = 0; number < 100; ++number) {
    Operation other = Assign("x");
    other.name = std::to_string(number);
    map.Apply(InMap(other));
    map.Apply(Without(other.name, Kind::kRegister));
  }
  EXPECT_FALSE(map.Apply(InMap(InMap(Assign("second"))), read));
  EXPECT_TRUE(map.Apply(InMap(InMap(Assign("second"))), map.clock()));
}

TEST(CrdtTest, ASiteWithANewIdWritesAsANewActor) {
  Replica original(Kind::kCounter, 1);
  original.Apply(Count(1));
  Replica copy(Kind::kCounter, 2);
  copy.state = original.state;
  original.Apply(Count(10));
  copy.Apply(Count(100));
  original.MergeWhole(copy.state);
  EXPECT_EQ(original.Value(), "111");
}

TEST(CrdtTest, TheDeltaOfAnAddHoldsOnlyTheMemberAndTheRoot) {
  Replica replica(Kind::kSet, 1);
  for (int member = 0; member < 100; ++member) replica.Apply(Add(std::to_string(member)));
  EXPECT_EQ(replica.log.back().entries.size(), 2);
  EXPECT_FALSE(Replica(Kind::kSet, 2).Receive(replica.log.back()));
}

TEST(CrdtTest, AContextNamesItsKeyAndAnyDamageIsNoticed) {
  crdt::Clock clock;
  clock.Add({7, 300});
  const std::string context = crdt::EncodeContext("key", clock);
  EXPECT_EQ(crdt::DecodeContext("key", context), clock);
  EXPECT_TRUE(crdt::DecodeContext("other key", context).empty());
  for (size_t at = 0; at < context.size(); ++at) {
    std::string changed = context;
    changed[at] ^= 1;
    EXPECT_EQ(FailureOf([&] { crdt::DecodeContext("key", changed); }), Code::kInvalidArgument);
    EXPECT_EQ(FailureOf([&] { crdt::DecodeContext("key", context.substr(0, at)); }), Code::kInvalidArgument);
  }
}

TEST(SketchTest, EstimatesAreWithinThreeStandardErrors) {
  for (const int precision : {8, 14, 16}) {
    Replica sketch(Kind::kHyperLogLog, 1);
    int members = 0;
    for (const int end : {0, 1, 10, 1000, 40'000, 200'000}) {
      sketch.Apply(Observe(members / 2, end), {}, precision);
      members = end;
      EXPECT_NEAR(std::stod(sketch.Value()), members, 3 * 1.04 / std::sqrt(1 << precision) * members) << precision;
    }
  }
}

TEST(SketchTest, MergingOrLoweringThePrecisionGivesTheSketchOfTheUnion) {
  TwoSites sites(Kind::kHyperLogLog);
  sites.east.Apply(Observe(0, 20'000), {}, 16);
  sites.west.Apply(Observe(10'000, 29'990), {}, 12);
  sites.west.Apply(Observe(29'990, 30'000), {}, 9);
  Replica whole(Kind::kHyperLogLog, 3);
  whole.Apply(Observe(0, 30'000), {}, 9);
  EXPECT_EQ(sites.Rejoin(), whole.Value());
}

TEST(SketchTest, DeletedMembersDoNotReturnWithAConcurrentAdd) {
  TwoSites sites(Kind::kHyperLogLog);
  sites.west.Apply(Observe(0, 200));
  sites.Rejoin();
  sites.east.Delete();
  sites.west.Apply(Observe(200, 205));
  EXPECT_EQ(sites.Rejoin(), "5");
}

}  // namespace
}  // namespace cellar::test
