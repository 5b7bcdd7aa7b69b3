#include "service/keys/objects.h"

#include <gtest/gtest.h>

#include <boost/json/object.hpp>
#include <random>
#include <set>

#include "crdt/object.h"
#include "service/keys/buckets.h"
#include "service/keys/indexes.h"
#include "support/gateway.h"
#include "support/lone_site.h"
#include "support/test_engine.h"

namespace cellar::test {
namespace {

using Terms = std::vector<std::string>;

// More than a put or a query takes.
constexpr int kStepsMax = 6;
const BucketProps kProps{.n_val = 3};

// A server with no patience for index entries whose write may still be under way.
struct Gateway {
  explicit Gateway(TestEngine& shared) : engine(shared.engine()) {
    RunBlocking(store.Start());
    RunBlocking(entries.Start());
  }

  Task<Verdict> Put(KeyName key, Terms terms, Objects::Write write = {}) {
    Metadata metadata;
    for (const std::string& term : terms) metadata.terms.push_back({"t_bin", term});
    Lease memory(budget);
    const Objects::Stored stored =
        co_await objects.Put(key, kProps, write, std::move(metadata), value, Objects::Detail::kNothing, memory);
    co_return stored.verdict;
  }

  Task<Terms> Indexed(KeyName key) {
    const IndexQuery query{"t_bin", "a", "z"};
    const std::unique_ptr<Listing> listing = indexes.Query(key.bucket, kProps, query);
    Terms terms;
    const auto take = [&terms](std::string_view /*key*/, std::string_view term) { terms.emplace_back(term); };
    Lease memory(budget);
    for (bool more = true; more;) more = co_await listing->Next(memory, take);
    co_return terms;
  }

  Terms Held(const KeyName& key) {
    Lease memory(budget);
    const std::optional<Object> object = RunBlocking(objects.Get(key, kProps, Objects::Detail::kValues, memory));
    Terms terms;
    if (!object) return terms;
    for (const IndexTerm& term : object->siblings.front().metadata.terms) terms.push_back(term.term);
    return terms;
  }

  std::string value = "value";
  Budget budget{64 * kMiB};
  GatewayEngine engine;
  LoneSite site;
  KeyStore store{engine, site};
  KeyStats stats;
  Buckets buckets{store};
  IndexEntries entries{store, std::chrono::seconds(0)};
  Indexes indexes{store, entries};
  Sweeper sweeper{store};
  Objects objects{store, sweeper, entries, stats};
};

class ObjectsTest : public testing::Test {
 protected:
  // In a bucket of its own.
  KeyName NewObject() {
    KeyName key{{.name = std::to_string(++buckets_)}, "key"};
    EXPECT_EQ(RunBlocking(other_.Put(key, before_)), Verdict::kDone);
    return key;
  }

  template <typename T>
  void RunUntilStalled(const Gateway& gateway, const Started<T>& task) {
    while (!task.done() && !gateway.engine.has_stalled) executor_.RunOne();
  }

  void ExpectNothingLeftAfterDelete(const KeyName& key) {
    EXPECT_EQ(RunBlocking(other_.objects.Delete(key, kProps, {})), Verdict::kDone);
    EXPECT_EQ(RunBlocking(other_.Indexed(key)), Terms());
    EXPECT_EQ(shared_.StoredInAll(), Stored{});
  }

  const Terms before_{"kept", "old"};
  const Terms after_{"kept", "new"};
  BlockingExecutor executor_;
  TestEngine shared_;
  Gateway other_{shared_};
  int buckets_ = 0;
};

TEST_F(ObjectsTest, ReplacingAndDeletingLeaveNoPieceOrEntry) {
  other_.value.assign(3 * kMiB, 'v');
  const KeyName key = NewObject();
  // The head, and the pieces and entries.
  EXPECT_EQ(shared_.StoredInAll().cells, 1 + 3 + 2);
  other_.value = "small";
  RunBlocking(other_.Put(key, {"new"}));
  EXPECT_EQ(shared_.StoredInAll().cells, 1 + 1);
  RunBlocking(other_.objects.Delete(key, kProps, {}));
  EXPECT_EQ(shared_.StoredInAll(), Stored{});
}

TEST_F(ObjectsTest, AReadThatWritesKeepOvertakingStillGetsOneWholeValue) {
  other_.value.assign(2 * kMiB, 'a');
  const KeyName key = NewObject();
  Gateway reader(shared_);
  Lease memory(reader.budget);
  reader.engine.stalls_at = 1;
  Started get(executor_, reader.objects.Get(key, kProps, Objects::Detail::kValues, memory));
  for (const char byte : {'b', 'c'}) {
    RunUntilStalled(reader, get);
    other_.value.assign(2 * kMiB, byte);
    RunBlocking(other_.Put(key, {}));
    reader.engine.has_stalled = false;
    reader.engine.stalls_at = byte == 'b' ? std::optional(2) : std::nullopt;
  }
  EXPECT_TRUE(get.Finish()->siblings.front().value == other_.value);
}

TEST_F(ObjectsTest, OnlyTheLastRunOfADecisionCounts) {
  const KeyName key = NewObject();
  Gateway writer(shared_);
  const auto keep = [&](const CellView& cell) {
    writer.engine.outdated_row.push_back(
        {{std::string(cell.family), std::string(cell.qualifier)}, cell.timestamp, std::string(cell.value)});
  };
  Selection head;
  head.columns = KeyStore::HeadColumn();
  RunBlocking(other_.store.Visit(RowOf(key), head, keep));
  Lease memory(other_.budget);
  const std::string vclock = RunBlocking(other_.objects.Get(key, kProps, Objects::Detail::kMetadata, memory))->vclock;
  RunBlocking(other_.Put(key, after_));

  EXPECT_EQ(RunBlocking(writer.Put(key, {"refused"}, {.precondition = {.vclock = vclock}})), Verdict::kModified);
  EXPECT_EQ(RunBlocking(other_.Indexed(key)), after_);
  EXPECT_EQ(RunBlocking(writer.Put(key, {"last"})), Verdict::kDone);
  EXPECT_EQ(shared_.StoredInAll().cells, 2);
}

TEST_F(ObjectsTest, WhereverAGatewayDiesTheIndexAgreesWithTheObjectAndARetryCompletesIt) {
  std::set<Terms> outcomes;
  for (int step = 0; step < kStepsMax; ++step) {
    SCOPED_TRACE(step);
    const KeyName key = NewObject();
    const Objects::Write write{.token = Token::Parse(key.bucket.name, {})};
    Gateway writer(shared_);
    writer.engine.dies_at = step;
    FailureOf([&] { RunBlocking(writer.Put(key, after_, write)); });
    outcomes.insert(other_.Held(key));
    // The first query reclaims.
    for (int query = 0; query < 2; ++query) EXPECT_EQ(RunBlocking(other_.Indexed(key)), other_.Held(key));
    EXPECT_EQ(RunBlocking(other_.Put(key, after_, write)), Verdict::kDone);
    EXPECT_EQ(RunBlocking(other_.Indexed(key)), after_);
    ExpectNothingLeftAfterDelete(key);
  }
  EXPECT_EQ(outcomes, (std::set{before_, after_}));
}

TEST_F(ObjectsTest, AQueryThatReclaimsDuringAWriteNeverCostsItAnEntry) {
  for (int steps = 0; steps < kStepsMax * kStepsMax; ++steps) {
    SCOPED_TRACE(steps);
    const KeyName key = NewObject();
    Gateway writer(shared_);
    Gateway reader(shared_);
    writer.engine.stalls_at = steps / kStepsMax;
    reader.engine.stalls_at = steps % kStepsMax;
    Started put(executor_, writer.Put(key, after_));
    RunUntilStalled(writer, put);
    Started query(executor_, reader.Indexed(key));
    RunUntilStalled(reader, query);
    writer.engine.stalls_at.reset();
    EXPECT_EQ(put.Finish(), Verdict::kDone);
    reader.engine.stalls_at.reset();
    EXPECT_EQ(std::ranges::count(query.Finish(), "kept"), 1);
    EXPECT_EQ(RunBlocking(other_.Indexed(key)), after_);
    ExpectNothingLeftAfterDelete(key);
  }
}

TEST_F(ObjectsTest, AWriteThatStallsAndThenDiesLosesNoAcknowledgedTerm) {
  const KeyName key = NewObject();
  Gateway writer(shared_);
  writer.engine.stalls_at = 1;
  writer.engine.dies_at = 2;
  Started put(executor_, writer.Put(key, {"kept"}));
  RunUntilStalled(writer, put);
  EXPECT_EQ(RunBlocking(other_.Indexed(key)), before_);
  writer.engine.stalls_at.reset();
  EXPECT_EQ(FailureOf([&] { put.Finish(); }), Code::kOutcomeUnknown);
  for (int query = 0; query < 2; ++query) EXPECT_EQ(RunBlocking(other_.Indexed(key)), Terms{"kept"});
}

TEST_F(ObjectsTest, TypesAndPropertiesReachTheOtherGateways) {
  Gateway admin(shared_);
  const BucketName bucket{"docs", "bucket"};
  const auto find = [&] { return RunBlocking(other_.buckets.Find(bucket)); };
  EXPECT_EQ(FailureOf(find), Code::kNamespaceNotFound);
  RunBlocking(admin.buckets.CreateType("docs", JsonProps()));
  EXPECT_TRUE(find().keeps_siblings);
  RunBlocking(admin.buckets.Change(bucket, JsonProps({{"allow_mult", false}, {"n_val", 5}})));
  EXPECT_TRUE(Eventually([&] { return !find().keeps_siblings; }));
}

// A site that holds a whole object, pieces too.
struct ObjectSite {
  void Store(const crdt::Delta& delta) {
    for (const auto& [path, entry] : delta.entries) {
      if (!entry.empty()) state.entries[path] = entry;
    }
  }
  void Learn(const ObjectSite& other) {
    const std::vector<crdt::Item> earlier = state.root().items;
    crdt::Delta merged = Merge(state, WholeDelta(other.state, state.entries), site).value();
    DropPieces(earlier, state, merged);
  }
  [[nodiscard]] std::vector<std::string> Values() const {
    std::vector<std::string> values;
    for (const crdt::Item* sibling : ShownSiblings(state.root(), true)) {
      std::string& value = values.emplace_back(SmallValueOf(*sibling));
      for (const std::string& path : PiecePaths(sibling->dot, ValueBytesOf(*sibling))) {
        value += state.At(path).items.at(0).bytes;
      }
    }
    return values;
  }

  crdt::Site site;
  crdt::State state{};
};

TEST(ObjectMergeTest, SitesEndWithTheSameSiblingsAndOnlyTheirPieces) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    std::vector<ObjectSite> sites;
    for (uint64_t id = 1; id <= 3; ++id) sites.push_back({{id, id, 0, true}});
    for (int step = 0; step < 20; ++step) {
      ObjectSite& at = sites[random() % sites.size()];
      const ObjectSite other = sites[random() % sites.size()];
      const uint64_t choice = random() % 4;
      if (choice == 0) {
        at.Learn(other);
      } else if (choice == 1) {
        at.Store(DeleteObject(at.state, at.site, other.state.head.clock));
      } else {
        const std::string value = std::to_string(step).append((choice - 2) * crdt::kSmallValueBytesMax, ' ');
        at.Store(PutObject(at.state, at.site, other.state.head.clock, {}, value));
      }
    }
    for (size_t index = 1; index < sites.size(); ++index) sites.front().Learn(sites[index]);
    for (size_t index = 1; index < sites.size(); ++index) sites[index].Learn(sites.front());
    for (const ObjectSite& each : sites) {
      const std::vector<std::string> values = each.Values();
      EXPECT_EQ(values, sites.front().Values());
      const auto pieces = std::ranges::count_if(each.state.entries, [](auto& entry) { return !entry.first.empty(); });
      EXPECT_EQ(pieces, std::ranges::count_if(values, [](auto& value) { return value.ends_with(' '); }));
    }
  }
}

}  // namespace
}  // namespace cellar::test
