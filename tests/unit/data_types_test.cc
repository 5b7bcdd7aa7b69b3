#include "service/keys/data_types.h"

#include <gtest/gtest.h>

#include "crdt/codec.h"
#include "crdt/path.h"
#include "crdt/update.h"
#include "support/lone_site.h"
#include "support/replica.h"
#include "support/test_engine.h"
#include "support/text_stream.h"

namespace cellar::test {
namespace {

using crdt::Kind;
using crdt::Operation;

Operation Members(int first, int end, bool removes) {
  Operation set{Kind::kSet, "s"};
  for (int member = first; member < end; ++member) set.members.push_back({std::to_string(member), removes});
  return set;
}

class DataTypesTest : public testing::Test {
 protected:
  DataTypesTest() { RunBlocking(store_.Start()); }

  void Update(Operation operation) {
    target_.kind = operation.kind;
    const DataTypes::Request request{std::move(operation)};
    ASSERT_TRUE(RunBlocking(types_.Update(target_, request)).applied);
  }
  std::string Value() {
    TextStream text;
    RunBlocking(types_.Fetch(target_, text));
    return text.value.text;
  }

  // What a crash leaves of a delete.
  void DeleteWithoutSweep() {
    const auto discard = [](crdt::State& state, const crdt::Site&) { return KeyStore::Decision{Discard(state)}; };
    RunBlocking(store_.Change(target_.row, KeyStore::HeadColumn(), discard));
  }
  // What an update does while another call has the sweep.
  void UpdateWithoutSweep(const Operation& operation) {
    const crdt::Update update(operation, {});
    ColumnSet columns = KeyStore::HeadColumn();
    for (const crdt::Update::Step& step : update.steps()) KeyStore::AddEntry(columns, step.path);
    const auto apply = [&](crdt::State& state, const crdt::Site& site) {
      return KeyStore::Decision{update.Apply(state, site)};
    };
    RunBlocking(store_.Change(target_.row, columns, apply));
  }

  TestEngine engine_;
  ThreadPool pool_{1, "test-layout"};
  LoneSite site_;
  KeyStore store_{engine_.engine(), site_};
  KeyStats stats_;
  Sweeper sweeper_{store_};
  DataTypes types_{store_, sweeper_, stats_, pool_};
  DataTypes::Target target_{RowOf({{"type", "bucket"}, "key"}), Kind::kSet, crdt::kPrecisionDefault};
};

TEST_F(DataTypesTest, RemovedMembersLeaveNothingStored) {
  for (int first = 0; first < 50'000; first += 5000) Update(Members(first, first + 5000, false));
  EXPECT_EQ(engine_.StoredInAll().cells, 50'001);
  for (int first = 0; first < 50'000; first += 5000) Update(Members(first, first + 5000, true));
  EXPECT_EQ(engine_.StoredInAll(), (Stored{.pages = 1, .cells = 1}));
}

TEST_F(DataTypesTest, RemovingFromAMissingKeyStoresNothing) {
  Update(Members(0, 3, true));
  EXPECT_EQ(engine_.StoredInAll(), Stored{});
}

TEST_F(DataTypesTest, ARemovedFieldLeavesNothingStored) {
  Update({.kind = Kind::kMap, .updates = {Members(0, 20'000, false), {.kind = Kind::kCounter, .name = "t"}}});
  Update({.kind = Kind::kMap, .removes = {{"s", Kind::kSet}}});
  EXPECT_EQ(engine_.StoredInAll().cells, 2);
}

TEST_F(DataTypesTest, AReadFinishesTheSweepThatACrashCutShort) {
  Update({.kind = Kind::kMap, .updates = {Members(0, 1000, false)}});
  UpdateWithoutSweep({.kind = Kind::kMap, .removes = {{"s", Kind::kSet}}});
  EXPECT_EQ(engine_.StoredInAll().cells, 1002);
  EXPECT_EQ(Value(), "");
  EXPECT_EQ(engine_.StoredInAll().cells, 1);
}

TEST_F(DataTypesTest, ADeletedKeyIsGoneBeforeItIsSwept) {
  Update(Members(0, 1000, false));
  DeleteWithoutSweep();
  EXPECT_FALSE(RunBlocking(types_.Size(target_)).found);
  EXPECT_FALSE(RunBlocking(types_.Contains(target_, "7")).is_member);
  EXPECT_EQ(engine_.StoredInAll().cells, 1002);
  EXPECT_EQ(Value(), "");
  EXPECT_EQ(engine_.StoredInAll(), Stored{});
}

TEST_F(DataTypesTest, ASetStartsAfreshWhileItsDeleteIsSwept) {
  Update(Members(0, 1000, false));
  DeleteWithoutSweep();
  UpdateWithoutSweep(Members(998, 1002, false));
  UpdateWithoutSweep(Members(5, 10, true));
  EXPECT_EQ(RunBlocking(types_.Size(target_)).size, 4);
  EXPECT_FALSE(RunBlocking(types_.Contains(target_, "997")).is_member);
  EXPECT_TRUE(RunBlocking(types_.Contains(target_, "998")).is_member);
  TextStream page;
  EXPECT_EQ(RunBlocking(types_.FetchMembers(target_, "", 3, page)).next, "999");
  ValueText expected;
  for (const char* member : {"1000", "1001", "998"}) expected.Member(member);
  EXPECT_EQ(page.value.text, expected.text);
  EXPECT_EQ(engine_.StoredInAll().cells, 5);
  EXPECT_EQ(RunBlocking(types_.Size(target_)).size, 4);
}

TEST_F(DataTypesTest, AMapDeletedTwiceBeforeASweepKeepsNothingOfEither) {
  const Operation count{.kind = Kind::kCounter, .name = "n", .amount = 2};
  Update({.kind = Kind::kMap, .updates = {Members(0, 1000, false), count}});
  DeleteWithoutSweep();
  UpdateWithoutSweep({.kind = Kind::kMap, .updates = {Members(0, 5, false), count}});
  DeleteWithoutSweep();
  UpdateWithoutSweep({.kind = Kind::kMap, .updates = {count}});
  EXPECT_EQ(Value(), "n_counter(2) ");
  EXPECT_EQ(engine_.StoredInAll().cells, 2);
}

TEST(DataTypesFormatTest, NamesAndCellsKeepTheirStoredForm) {
  using namespace std::string_literals;
  EXPECT_EQ(RowOf({{"t", "b\0"s}, "k"}), "\x01t\0\1b\0\xff\0\1k"s);
  EXPECT_EQ(crdt::MemberPath(crdt::FieldPath({}, "n", Kind::kSet), "x"), "fn\0\1smx"s);
  Replica counter(Kind::kCounter, 1, false);
  counter.Apply({.kind = Kind::kCounter, .amount = -2});
  const std::string actor = "\xe8\x03\0\0\0\0\0\0"s;
  EXPECT_EQ(crdt::EncodeHead(counter.state), "\x0a\x0b\x09"s + actor + "\x10\x01\x11\x01\0\0\0\0\0\0\0\x19"s + actor +
                                                 "\x2a\x11\x0a\x0f\x09" + actor + "\x10\x01\x18\x01\x20\x03");
}

}  // namespace
}  // namespace cellar::test
