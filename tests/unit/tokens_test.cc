#include <absl/strings/escaping.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "engine/embedded/store.h"
#include "model/token_use.h"
#include "support/test_engine.h"

namespace cellar::test {
namespace {

constexpr int64_t kWindowMs = std::chrono::milliseconds(kDefaultTokenWindow).count();

std::string Timed(Timestamp time, std::string_view id = "id") { return fmt::format("t1.{}.{}", time, id); }

RowWrite Increment(std::string_view token, std::string row = "r") {
  RowWrite write{std::move(row), {{ChangeKind::kIncrement, {"f", "n"}, BigEndian(int64_t{1})}}};
  AttachToken(token, write);
  return write;
}

class Tokens : public testing::Test, public TestEngine {
 public:
  Tokens() { Create(); }

  int64_t Count(std::string_view token) { return ReadBigEndian<int64_t>(Write(Increment(token)).cells.at(0).value); }

  std::optional<Code> Failure(std::string_view token) {
    return FailureOf([&] { Count(token); });
  }

  // Returns how many records are left.
  int Sweep() {
    const std::shared_ptr<embedded::Store> store = engine().BorrowStore();
    store->janitor().SweepTokens();
    AwaitJanitor();
    const std::unique_ptr<rocksdb::Iterator> entry(store->db().NewIterator({}));
    int records = 0;
    for (entry->SeekToFirst(); entry->Valid(); entry->Next()) {
      records += embedded::TokenRecords::IsRecordKey(entry->key().ToStringView()) ? 1 : 0;
    }
    return records;
  }
};

TEST(Token, OnlyTheExactFormIsTimed) {
  EXPECT_EQ(Token::Parse("t1.123.a.b", {}).first_attempt, 123);
  for (const char* bare : {"t1.", "t1.123", "t1.123.", "t1..a", "t1.-1.a", "t1.+1.a", "t1.1x.a", "t2.1.a", "T1.1.a"}) {
    EXPECT_EQ(Token::Parse(bare, {}).first_attempt, std::nullopt) << bare;
  }
}

TEST(Fingerprint, TellsApartEveryChangeOfAValueOrABoundary) {
  std::set<Digest> seen;
  for (const size_t size : {0, 1, 255, 256, 257, 5000}) {
    for (int changed = 0; changed < 40; ++changed) {
      Fingerprint fingerprint;
      for (int part = 0; part < 40; ++part) fingerprint.Add(std::string(size + (part == changed ? 1 : 0), 'x'));
      EXPECT_TRUE(seen.insert(fingerprint.Finish()).second) << size << ' ' << changed;
    }
  }
  const std::optional<int64_t> none;
  EXPECT_NE(Fingerprint().Add(none).Add(std::optional(0)).Finish(),
            Fingerprint().Add(std::optional(0)).Add(none).Finish());
}

// If these change, the retries that span an upgrade are refused or applied twice.
TEST(StoredFormat, TokenRecords) {
  const Token token = Increment(Timed(1000)).token.value_or(Token());
  const TokenUse use(token, {"", "t"}, "r", 2000, std::chrono::milliseconds(4000));
  const WriteResult result{true, {{{"f", "n"}, 7, "v"}}, nullptr, "reply"};
  EXPECT_EQ(absl::BytesToHexString(embedded::TokenRecords::KeyOf(token)),
            "7400000000000003e8ccf6f913e85b5c93007e7dca00ba331a");
  EXPECT_EQ(absl::BytesToHexString(use.Record(result)),
            "0000000000001770f94b2161d5a91a0702c8ab525de5125a01000000057265706c79"
            "0000000166000000016e00000000000000070000000176");
}

TEST(ForgottenTimes, NeverLosesATimeAndStaysSmall) {
  std::mt19937 random(1);
  embedded::ForgottenTimes times;
  std::set<Timestamp> added;
  for (int round = 0; round < 200; ++round) {
    const Timestamp first = std::uniform_int_distribution(0, 5000)(random);
    const Timestamp last = first + std::uniform_int_distribution(0, 40)(random);
    times.Add(first, last);
    times = embedded::ForgottenTimes(times.Encode());
    for (Timestamp time = first; time <= last; ++time) added.insert(time);
    ASSERT_TRUE(std::ranges::all_of(added, [&](Timestamp time) { return times.Contains(time); }));
    ASSERT_EQ(times.latest(), *added.rbegin());
    ASSERT_FALSE(times.Contains(*added.begin() - 1));
    ASSERT_LE(times.Encode().size(), 256U);
  }
}

TEST_F(Tokens, TheWindowIncludesItsEnds) {
  EXPECT_EQ(Count(Timed(now - kWindowMs)), 1);
  EXPECT_EQ(Count(Timed(now + kWindowMs)), 2);
  EXPECT_EQ(Failure(Timed(now - kWindowMs - 1)), Code::kTokenExpired);
  EXPECT_EQ(Failure(Timed(now + kWindowMs + 1)), Code::kTokenFromFuture);
  EXPECT_EQ(Count("bare"), 3);
  now += kWindowMs;
  EXPECT_EQ(Count("bare"), 3);
  now += 1;
  EXPECT_EQ(Count("bare"), 4);
  EXPECT_EQ(Count("bare"), 4);
}

TEST_F(Tokens, ARecordOutlivesTheWindowByBothClocksAndThenGoes) {
  const std::string ahead = Timed(now + kWindowMs);
  for (const std::string& token : {Timed(now - kWindowMs), ahead, std::string("bare")}) Count(token);
  now += kWindowMs;
  EXPECT_EQ(Sweep(), 3);
  now += kWindowMs;
  EXPECT_EQ(Sweep(), 1);
  CompactFiles();
  EXPECT_EQ(Count(ahead), 2);
  now += 1;
  EXPECT_EQ(Sweep(), 0);
}

TEST_F(Tokens, ADroppedTokenStaysRefusedWhenTheClockStepsBack) {
  const std::string token = Timed(now);
  Count(token);
  now += 2 * kWindowMs;
  ASSERT_EQ(Sweep(), 0);
  now = kStartTime;
  EXPECT_EQ(Failure(token), Code::kTokenExpired);
  Reopen();
  EXPECT_EQ(Failure(token), Code::kTokenExpired);
  EXPECT_EQ(Count(Timed(now + 1)), 2);
}

TEST_F(Tokens, TokensInAnyOrderOfTimeAreFoundAgainAfterAReopening) {
  std::mt19937 random(1);
  // More than there are stripes, so that they share them.
  std::vector<RowWrite> writes(20'000);
  for (int id = 0; RowWrite & write : writes) {
    write = Increment(Timed(now + std::uniform_int_distribution(-50, 50)(random), std::to_string(id++)));
  }
  const auto replays = [&] {
    return std::ranges::count(RunBlocking(engine().Write(table, writes)), true, &WriteResult::replayed);
  };
  EXPECT_EQ(replays(), 0);
  EXPECT_EQ(replays(), std::ssize(writes));
  Count("bare");
  Reopen();
  EXPECT_EQ(replays(), std::ssize(writes));
}

TEST_F(Tokens, CompactionAloneDropsNoTimedToken) {
  AwaitJanitor();
  const std::string token = Timed(now);
  Count(token);
  now += 2 * kWindowMs;
  CompactFiles();
  now = kStartTime;
  EXPECT_EQ(Count(token), 1);
}

TEST_F(Tokens, AClockThatWasFarAheadDoesNotBlockNewTokens) {
  now += 365 * kDayMs;
  Count(Timed(now));
  now += kDayMs;
  ASSERT_EQ(Sweep(), 0);
  now = kStartTime;
  EXPECT_EQ(Count(Timed(now)), 2);
}

TEST_F(Tokens, AReplayedUpdateDoesNotRunItsFunction) {
  int runs = 0;
  const UpdateFunction function = [&](const std::vector<Cell>&) { return Decision{{}, std::to_string(++runs)}; };
  const RowUpdate update{"r", {}, Durability::kSync, Token::Parse("key", {})};
  const UpdateResult first = RunBlocking(engine().Update(table, update, function));
  const int first_runs = runs;
  Reopen();
  const UpdateResult second = RunBlocking(engine().Update(table, update, function));
  EXPECT_FALSE(first.replayed);
  EXPECT_TRUE(second.replayed);
  EXPECT_EQ(second.reply, first.reply);
  EXPECT_EQ(runs, first_runs);
}

TEST_F(Tokens, NeitherADuplicateNorAMisuseIsAnsweredBeforeTheFirstAttemptsSync) {
  BlockingExecutor executor;
  const RowWrite write = Increment("key");
  const RowWrite elsewhere = Increment("key", "other");
  const int before = disk.syncs_begun;
  disk.hold_syncs = true;
  Started first(executor, engine().Write(table, std::span(&write, 1)));
  EXPECT_TRUE(Eventually([&] { return disk.syncs_begun > before; }));
  Started duplicate(executor, engine().Write(table, std::span(&write, 1)));
  Started misuse(executor, engine().Write(table, std::span(&elsewhere, 1)));
  EXPECT_FALSE(duplicate.done());
  EXPECT_FALSE(misuse.done());
  disk.hold_syncs = false;
  EXPECT_EQ(duplicate.Finish().at(0).cells, first.Finish().at(0).cells);
  EXPECT_EQ(FailureOf([&] { std::rethrow_exception(misuse.Finish().at(0).failure); }), Code::kTokenReused);
}

TEST_F(Tokens, ARetryAfterAFailedSyncAppliesOnce) {
  disk.fail_next_sync = true;
  EXPECT_EQ(Failure("key"), Code::kOutcomeUnknown);
  ASSERT_TRUE(Eventually([&] { return !Failure("key"); }));
  EXPECT_EQ(Count("another"), 2);
}

TEST_F(Tokens, OfRacingUsesOnDifferentRowsOneWins) {
  constexpr int kTokens = 2000;
  std::atomic<int> applied = 0;
  const auto race = [&](const std::string& row) {
    for (int i = 0; i < kTokens; ++i) {
      applied += FailureOf([&] { Write(Increment(std::to_string(i), row)); }) ? 0 : 1;
    }
  };
  {
    const std::jthread one(race, "one");
    const std::jthread two(race, "two");
  }
  EXPECT_EQ(applied, kTokens);
}

}  // namespace
}  // namespace cellar::test
