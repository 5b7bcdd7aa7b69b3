// Single stories of simulated sites: what chance rarely brings about.
#include <gtest/gtest.h>

#include "crdt/codec.h"
#include "crdt/object.h"
#include "service/sites/peer.h"
#include "support/sites_fixture.h"
#include "support/text_stream.h"

namespace cellar::test {
namespace {

using crdt::Kind;
using std::chrono::seconds;

class SiteMishaps : public Sites {
 protected:
  std::string Value(Kind kind, int key, size_t site) {
    const DataTypes::Target target{Row(kind, key), kind, 0};
    TextStream stream;
    return timeline_.Await(At(site).data_types.Fetch(target, stream)).found ? stream.value.text : std::string(kMissing);
  }

  crdt::State Stored(const std::string& row, size_t site) {
    const MemoryStore::Table& rows = all_[site]->disk.keys();
    return rows.contains(row) ? StateOf(rows.at(row)) : crdt::State();
  }

  void Delete(Kind kind, int key, size_t site) {
    const KeyName name = Name(kind, key);
    const BucketProps props{.datatype = kind};
    const Objects::Write write;
    timeline_.Await(At(site).objects.Delete(name, props, write));
  }

  // Counter 0, until no site has a trace of it.
  void Forget() {
    Rest();
    Delete(Kind::kCounter, 0, 0);
    Rest();
    ASSERT_FALSE(all_.back()->disk.keys().contains(Row(Kind::kCounter, 0)));
  }

  void Retire(const sites::pb::Book& gone, size_t at) {
    timeline_.Await(At(at).site.Retire(sites::IdText(sites::IdOf(gone))));
  }

  void Lose(size_t site, size_t retired_at) {
    cluster_.Stop(*all_[site], 0, true);
    Retire(all_[site]->disk.book(), retired_at);
  }

  // Site 0 of three is rolled back to when counter 0 was not yet forgotten, and writes counter 1. For ten seconds it
  // cannot find out, as its only neighbour was rolled back too, and is cut off from the guide.
  void RollBackBehindARejoiningSite() {
    StartChain(3, {});
    Count(0);
    Rest();
    const std::array snapshots{all_[0]->disk, all_[1]->disk};
    Forget();
    for (size_t site = 0; site < 2; ++site) RollBack(site, snapshots.at(site));
    cluster_.Start(*all_[1], 0);
    timeline_.RunUntil([this] { return all_[1]->disk.book().has_rejoining(); });
    cluster_.Cut(*all_[1], *all_[2], seconds(10));
    cluster_.StartAll();
    Count(1);
    timeline_.RunFor(seconds(3));
  }

  // The values of the first counters, once every site has had time to agree.
  void ExpectCounts(const std::vector<std::string_view>& values) {
    cluster_.StartAll();
    timeline_.RunFor(seconds(30));
    for (const Place* place : all_) {
      for (int key = 0; const std::string_view value : values)
        EXPECT_EQ(Value(Kind::kCounter, key++, place->number), value) << "at site " << place->number;
    }
  }

  // As the site `from` would send it.
  sites::pb::Outcome Send(const sites::pb::Key& key, size_t from, size_t to) {
    sites::pb::Request request = sites::RequestTo(all_[from]->disk.book(), sites::IdOf(all_[to]->disk.book()));
    request.set_version(sites::kProtocolVersion);
    *request.add_keys() = key;
    sites::pb::Reply reply;
    reply.ParseFromString(timeline_.Await(At(to).site.Answer(request.SerializeAsString())));
    EXPECT_EQ(reply.refusal(), "");
    return reply.outcomes().empty() ? sites::pb::Outcome() : reply.outcomes(0);
  }
};

TEST_F(SiteMishaps, TwoRestoredSitesThatMeetFirstDoNotBringBackADeletedKey) {
  StartChain(3, {});
  Count(0);
  Rest();
  const std::array backups{all_[0]->disk, all_[1]->disk};
  Forget();
  cluster_.Cut(*all_[1], *all_[2], seconds(10));
  for (size_t site = 0; site < 2; ++site) Restore(site, backups.at(site));
  cluster_.StartAll();
  timeline_.RunFor(seconds(30));
  for (Place* place : all_) {
    EXPECT_FALSE(place->disk.book().has_rejoining());
    EXPECT_EQ(Value(Kind::kCounter, 0, place->number), kMissing);
  }
}

TEST_F(SiteMishaps, SitesThatAreAllRestoredRejoinEachOther) {
  StartChain(4, {});
  cluster_.Dial(*all_.front(), *all_.back());
  Count(0);
  for (int key = 1; key < 20; ++key) {
    Rest();
    std::vector<sites::pb::Book> originals;
    for (Place* place : all_) {
      originals.push_back(place->disk.book());
      Restore(place->number, Disk(place->disk));
    }
    cluster_.StartAll();
    Count(key);
    timeline_.RunFor(seconds(10));
    ASSERT_EQ(all_.back()->disk.keys().size(), key + 1U);
    for (const sites::pb::Book& original : originals) Retire(original, 0);
  }
}

TEST_F(SiteMishaps, TwoNeighboursRolledBackTogetherDoNotBringBackADeletedKey) {
  StartChain(3, {});
  cluster_.Cut(*all_[0], *all_[1], seconds(2));
  Count(0);
  const std::array snapshots{all_[0]->disk, all_[1]->disk};
  Forget();
  for (size_t site = 0; site < 2; ++site) RollBack(site, snapshots.at(site));
  cluster_.StartAll();
  timeline_.RunFor(seconds(30));
  EXPECT_EQ(Value(Kind::kCounter, 0, 1), kMissing);
  EXPECT_EQ(Value(Kind::kCounter, 0, 2), kMissing);
}

TEST_F(SiteMishaps, ASnapshotOfASiteThatHadReachedNobodyKeepsOnlyWhatWasWrittenSince) {
  StartChain(2, {});
  const auto restart_apart = [this](const Disk& disk) {
    cluster_.Cut(*all_[0], *all_[1], seconds(3));
    RollBack(0, disk);
    cluster_.StartAll();
  };
  restart_apart(Disk(all_[0]->disk));
  Count(0);
  const Disk snapshot = all_[0]->disk;
  restart_apart(snapshot);
  Forget();
  restart_apart(snapshot);
  Count(0);
  Count(1);
  restart_apart(Disk(all_[0]->disk));
  ExpectCounts({"1", "1"});
}

TEST_F(SiteMishaps, ARolledBackSiteThatHasOnlyGreetedARejoiningOneCanStillRejoin) {
  RollBackBehindARejoiningSite();
  ExpectCounts({kMissing, "1"});
}

TEST_F(SiteMishaps, ASecondRollbackKeepsWhatWasWrittenAfterTheFirst) {
  RollBackBehindARejoiningSite();
  Count(2);
  const Disk snapshot = all_[0]->disk;
  // The neighbour hears of a later run of this past, and then gets a report of the first.
  cluster_.Stop(*all_[0], 0, false);
  cluster_.StartAll();
  timeline_.RunFor(seconds(3));
  RollBack(0, snapshot);
  timeline_.RunFor(seconds(10));
  cluster_.Cut(*all_[0], *all_[1], seconds(2));
  cluster_.StartAll();
  Count(2);
  ExpectCounts({kMissing, "1", "2"});
}

TEST_F(SiteMishaps, ACopyOfARolledBackDiskKeepsWhatWasWrittenAfterTheRollback) {
  StartChain(2, {});
  Count(0);
  const Disk snapshot = all_[0]->disk;
  Forget();
  cluster_.Cut(*all_[0], *all_[1], seconds(3));
  RollBack(0, snapshot);
  cluster_.StartAll();
  Count(1);
  Restore(0, Disk(all_[0]->disk));
  ExpectCounts({kMissing, "1"});
}

TEST_F(SiteMishaps, ASnapshotFromBeforeARestoredSiteHadRejoinedDoesNotBringBackADeletedKey) {
  StartChain(2, {});
  const sites::pb::Book original = all_[0]->disk.book();
  const Disk backup = all_[0]->disk;
  Rest();
  cluster_.Cut(*all_[0], *all_[1], seconds(3));
  Restore(0, backup);
  cluster_.StartAll();
  Count(0);
  const Disk snapshot = all_[0]->disk;
  timeline_.RunFor(seconds(10));
  Retire(original, 1);
  Forget();
  RollBack(0, snapshot);
  cluster_.StartAll();
  Count(1);
  ExpectCounts({kMissing, "1"});
}

TEST_F(SiteMishaps, ASnapshotFromBeforeASiteHadPeersUsesNoDotTwice) {
  StartChain(1, {});
  Count(0);
  Count(1);
  const Disk snapshot = all_[0]->disk;
  all_.push_back(&cluster_.AddPlace({}));
  cluster_.Dial(*all_[1], *all_[0]);
  cluster_.StartAll();
  Count(1);
  Forget();
  cluster_.Cut(*all_[0], *all_[1], seconds(3));
  RollBack(0, snapshot);
  cluster_.StartAll();
  Count(1);
  ExpectCounts({kMissing, "3"});
}

TEST_F(SiteMishaps, ARestoredSiteThatLosesItsGuideFindsAnother) {
  StartChain(3, {});
  Count(0);
  Rest();
  const Disk backup = all_[0]->disk;
  Rest();
  const sites::pb::Book original = all_[0]->disk.book();
  Restore(0, backup);
  Delete(Kind::kCounter, 0, 1);
  timeline_.RunFor(seconds(2));
  cluster_.StartAll();
  Count(1);
  timeline_.RunUntil([this] { return all_[0]->disk.book().rejoining().has_guide(); });
  Lose(1, 2);
  Retire(original, 2);
  timeline_.RunFor(seconds(10));
  ASSERT_EQ(all_[2]->disk.keys().size(), 0U);
  ASSERT_EQ(Value(Kind::kCounter, 0, 0), "1");

  cluster_.Dial(*all_[2], *all_[0]);
  timeline_.RunFor(seconds(30));
  for (const size_t site : {0, 2}) {
    EXPECT_EQ(Value(Kind::kCounter, 0, site), kMissing);
    EXPECT_EQ(Value(Kind::kCounter, 1, site), "1");
  }
}

TEST_F(SiteMishaps, ARestoredSiteThatCrashesWhileDroppingAKeyKeepsItsOwnWrites) {
  StartChain(2, {});
  Update(0, {.kind = Kind::kSet, .members = {{"old"}}});
  const Disk backup = all_[0]->disk;
  Delete(Kind::kSet, 0, 0);
  Rest();
  cluster_.Cut(*all_[0], *all_[1], seconds(2));
  Restore(0, backup);
  cluster_.StartAll();
  Update(0, {.kind = Kind::kSet, .members = {{"own"}}});
  timeline_.RunUntil([this] { return Stored(Row(Kind::kSet, 0), 0).head.size == 1; });
  ASSERT_FALSE(Stored(Row(Kind::kSet, 0), 0).head.ahead.empty());
  cluster_.Stop(*all_[0], 0, true);
  cluster_.StartAll();
  timeline_.RunFor(seconds(10));
  for (const size_t site : {0, 1}) EXPECT_EQ(Value(Kind::kSet, 0, site), "own ");
}

TEST_F(SiteMishaps, AClusterRolledBackUnderItsGatewaysRejoinsAsANewSite) {
  StartChain(2, {.is_shared = true});
  Count(0);
  Count(1);
  Rest();
  const Disk snapshot = all_[0]->disk;
  Count(1);
  Forget();
  for (Server* server : all_[0]->servers) server->engine.is_dead = true;
  timeline_.RunFor(seconds(4));
  all_[0]->disk = snapshot;
  for (Server* server : all_[0]->servers) server->engine.is_dead = false;
  Count(1);
  timeline_.RunFor(seconds(30));
  for (const size_t site : {0, 1}) {
    EXPECT_EQ(Value(Kind::kCounter, 0, site), kMissing);
    EXPECT_EQ(Value(Kind::kCounter, 1, site), "3");
  }
}

TEST_F(SiteMishaps, ASiblingStaysUntilTheOneThatReplacesItHasArrived) {
  StartChain(2, {.sibling_bytes = 1});
  const KeyName name{{std::string(kDefaultBucketType), "b"}, "k"};
  const BucketProps props{.allow_mult = true, .keeps_siblings = true};
  const auto put = [&](char letter, const Objects::Write& write) {
    Lease memory(At(0).budget);
    const std::string value(crdt::kSmallValueBytesMax + 1, letter);
    timeline_.Await(At(0).objects.Put(name, props, write, {}, value, Objects::Detail::kNothing, memory));
  };
  put('a', {});
  Rest();
  const crdt::Clock first = Stored(RowOf(name), 0).head.clock;
  cluster_.Cut(*all_[0], *all_[1], seconds(2));
  put('b', {});
  put('c', {.vclock = crdt::EncodeContext(RowOf(name), first)});
  timeline_.RunUntil([&] { return !first.Covers(Stored(RowOf(name), 1).root().items.back().dot); });
  Lose(0, 1);
  timeline_.RunFor(seconds(10));

  Lease memory(At(1).budget);
  const Object object =
      timeline_.Await(At(1).objects.Get(name, props, Objects::Detail::kValues, memory)).value_or(Object());
  std::string letters;
  for (const Sibling& sibling : object.siblings) letters += sibling.value.back();
  EXPECT_EQ(letters, "ab");
  EXPECT_EQ(cluster_.Unrest({all_[1]}), "");
}

TEST_F(SiteMishaps, TheCountersOfAMapGoAlthoughTheSiteThatDeletedItIsLost) {
  StartChain(3, {});
  const crdt::Operation count{.kind = Kind::kMap, .updates = {{.kind = Kind::kCounter, .name = "n", .amount = 5}}};
  const std::string row = Row(Kind::kMap, 0);
  Update(0, count);
  Rest();
  const auto without_sweep = [](crdt::State& state, const crdt::Site& site) {
    return KeyStore::Decision{RemoveAll(state, site, Kind::kMap)};
  };
  timeline_.Await(At(0).keys.Change(row, KeyStore::HeadColumn(), without_sweep));
  timeline_.RunUntil([&] { return !Stored(row, 1).exists(); });
  Lose(0, 1);
  timeline_.RunFor(seconds(30));
  EXPECT_EQ(cluster_.Unrest({all_[1], all_[2]}), "");
  Update(0, count, 2);
  EXPECT_EQ(Value(Kind::kMap, 0, 2), "n_counter(5) ");
}

TEST_F(SiteMishaps, AVetoIsNotHeldAgainstTheNextLifeOfItsKey) {
  StartChain(2, {});
  // Its collector takes one key at a time, and these come first.
  cluster_.Stop(*all_[1], 0, false);
  all_[1]->settings.backlog_bytes = 100;
  cluster_.StartAll();
  for (int key = 0; key < 30; ++key) {
    Update(key, {.kind = Kind::kSet, .members = {{"m"}}});
    Update(key, {.kind = Kind::kSet, .members = {{"m", true}}});
    Delete(Kind::kSet, key, 0);
  }
  timeline_.RunUntil([this] { return !all_[0]->disk.keys().contains(Row(Kind::kSet, 9)); });
  ASSERT_TRUE(all_[1]->disk.keys().contains(Row(Kind::kSet, 9)));
  Update(9, {.kind = Kind::kSet, .members = {{"m"}}});
  timeline_.RunFor(seconds(5));
  EXPECT_EQ(Value(Kind::kSet, 9, 1), "m ");
}

TEST_F(SiteMishaps, ACopyStartsAgainIfAnotherMergeComesBetweenItsRanges) {
  StartChain(3, {});
  Replica adder(Kind::kSet, 1);
  adder.Apply({.kind = Kind::kSet, .members = {{"a"}}});
  Replica remover(Kind::kSet, 2);
  remover.MergeWhole(adder.state);
  remover.Apply({.kind = Kind::kSet, .members = {{"a", true}}}, remover.clock());
  const auto key_of = [](const Replica& replica) {
    sites::pb::Key key;
    key.set_row(Row(Kind::kSet, 0));
    key.set_datatype(static_cast<uint32_t>(Kind::kSet));
    key.set_form(sites::pb::Key::RANGE);
    key.set_delta(crdt::EncodeDelta(WholeDelta(replica.state, {})));
    return key;
  };
  sites::pb::Key range = key_of(remover);
  range.set_high("mz");
  range.set_last_merge(Send(range, 0, 1).last_merge());
  // For so long that the first site no longer has the key to itself, and no tick becomes stable.
  cluster_.Cut(*all_[0], *all_[1], seconds(60));
  timeline_.RunFor(seconds(6));
  EXPECT_EQ(Send(key_of(adder), 2, 1).result(), sites::pb::Outcome::MERGED);

  range.set_low("mz");
  range.clear_high();
  EXPECT_EQ(Send(range, 0, 1).result(), sites::pb::Outcome::LATER);
  EXPECT_FALSE(Stored(range.row(), 1).head.clock.Covers(remover.clock()));
}

TEST_F(SiteMishaps, ASlowWriteIsSentAlthoughTheSearchForItCameTooEarly) {
  StartChain(2, {.backlog_bytes = 1});
  At(0).engine.next_stall = seconds(5);
  Count(0);
  timeline_.RunFor(seconds(5));
  EXPECT_EQ(Value(Kind::kCounter, 0, 1), "1");
}

TEST_F(SiteMishaps, AKeyThatAPeerCannotTakeHoldsUpNoOtherAndGoesOnceItCan) {
  StartChain(2, {.backlog_bytes = 300, .batch_keys = 4});
  const std::string damaged = Row(Kind::kCounter, 0);
  all_[1]->disk.keys()[damaged][KeyRow::Single(KeyRow::kHeadFamily)] = "\xff\xff";
  for (int key = 0; key < 20; ++key) Count(key);
  timeline_.RunFor(seconds(10));
  for (int key = 1; key < 20; ++key) EXPECT_EQ(Value(Kind::kCounter, key, 1), "1");
  EXPECT_NE(timeline_.Await(At(0).site.Status()).peers.at(0).problem.find("cannot take key"), std::string::npos);

  all_[1]->disk.keys().erase(damaged);
  Rest();
  EXPECT_EQ(Value(Kind::kCounter, 0, 1), "1");
  EXPECT_EQ(timeline_.Await(At(0).site.Status()).peers.at(0).problem, "");
}

}  // namespace
}  // namespace cellar::test
