// Writers and readers on a disk that loses power, fills up or fails at a random moment. A seed fixes the writes, the
// faults and the damage, but not how the threads interleave. CELLAR_POWER_CUTS is the number of cuts, and
// CELLAR_POWER_SEED the first seed.

#include <absl/cleanup/cleanup.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include <deque>
#include <set>

#include "engine/embedded/store.h"
#include "support/fragile_disk.h"
#include "support/helpers.h"
#include "support/lanes.h"
#include "support/setting.h"

namespace cellar::test {
namespace {

using Fault = FragileDisk::Fault;
using Random = Lane::Random;
using State = Lane::State;

// The states that a lane has been given, and which of them can no longer be lost.
class Ledger {
 public:
  explicit Ledger(Lane lane) : lane_(std::move(lane)) {}

  [[nodiscard]] const Lane& lane() const { return lane_; }

  // One thread at a time.
  void Write(Node& node, Random& random) {
    Lane::Step step = lane_.next(first_number_ + std::ssize(steps_), steps_.back().after, random);
    {
      const std::lock_guard lock(mutex_);
      steps_.push_back(std::move(step));
    }
    steps_.back().send(node);
    Secure(steps_.size() - 1);
  }

  // Returns the step that it found.
  size_t Read(Node& node, Random& random) {
    const size_t least = secure_;
    const State found = lane_.read(node, random);
    std::unique_lock lock(mutex_);
    size_t index = least;
    while (index < steps_.size() && steps_[index].after != found) ++index;
    if (index == steps_.size()) {
      const bool is_old = std::ranges::any_of(steps_, [&](const Lane::Step& step) { return step.after == found; });
      throw std::logic_error(is_old ? "a write that was acknowledged or read is lost" : "it is torn, or very old");
    }
    lock.unlock();
    Secure(index);
    return index;
  }

  void TestCondition(Node& node) {
    std::unique_lock lock(mutex_);
    const size_t index = steps_.size() - 1;
    const State latest = steps_.back().after;
    lock.unlock();
    if (lane_.test(node, latest)) Secure(index);
  }

  // After a recovery, and while nothing else runs: takes what the store holds as the new start.
  void Audit(Node& node, Random& random) {
    size_t found = Read(node, random);
    // A write that may have been lost with its token applies exactly once.
    if (found + 1 < steps_.size() && steps_[found + 1].has_token) steps_[++found].send(node);
    steps_.resize(found + 1);
    for (; steps_.size() > kRetriedSteps; ++first_number_) steps_.pop_front();
    for (const Lane::Step& step : steps_) {
      if (step.has_token) step.send(node);
    }
    if (lane_.read(node, random) != steps_.back().after) throw std::logic_error("a retry applied twice, or not at all");
    if (lane_.cross_check) lane_.cross_check(node, steps_.back().after);
    // The caller syncs.
    secure_ = steps_.size() - 1;
  }

 private:
  static constexpr size_t kRetriedSteps = 4;

  // Writes reach the disk in order, so only the unsynced ones at the end are still at risk.
  void Secure(size_t index) {
    const std::lock_guard lock(mutex_);
    while (index > secure_ && !steps_[index].is_synced) --index;
    secure_ = std::max<size_t>(secure_, index);
  }

  Lane lane_;
  std::mutex mutex_;
  std::deque<Lane::Step> steps_{1};
  int64_t first_number_ = 0;
  std::atomic<size_t> secure_ = 0;
};

using Tally = std::map<std::string, uint64_t>;

// One data directory, from its creation through several faults.
class Life {
 public:
  Life(uint64_t seed, Tally& tally) : random_(seed), tally_(tally), disk_(root_.path(), seed) {
    options_.directory = root_.path() + "/new/data";
    // The least that RocksDB takes, so that it keeps flushing and compacting.
    options_.memtable_bytes = 192 * kKiB;
    options_.file_system = disk_.file_system();
    for (Lane& lane : AllLanes()) ledgers_.emplace_back(std::move(lane));
  }

  void Run(uint64_t cuts) {
    while (tally_["cuts"] < cuts && !testing::Test::HasFailure()) {
      if (!node_ && !Start()) continue;
      Audit();
      const Fault fault = std::array{Fault::kFull, Fault::kFailing, Fault::kDead}.at(std::min<size_t>(Below(8), 2));
      const std::string moment = WorkUntil(fault);
      if (fault == Fault::kDead) {
        Crash(moment);
      } else {
        Endure(fault == Fault::kFull ? "full disks" : "failing disks");
      }
    }
    if (testing::Test::HasFailure()) return;
    if (!node_) node_.emplace(options_, pool_);
    Audit();
  }

 private:
  size_t Below(size_t bound) { return random_() % bound; }
  int UpTo(size_t most) { return static_cast<int>(1 + Below(most)); }

  bool Start() {
    const bool is_first = !std::filesystem::exists(options_.directory / "store" / "CURRENT");
    if (Below(is_first ? 2 : 3) == 0) disk_.Schedule(Fault::kDead, "", UpTo(is_first ? 80 : 30));
    try {
      node_.emplace(options_, pool_);
    } catch (const Error& error) {
      EXPECT_TRUE(disk_.is_faulty()) << "the store does not open: " << error.what();
    }
    // From here on the fault has begun or never will.
    disk_.Schedule(Fault::kDead, "", 0);
    if (!disk_.is_faulty()) return node_.has_value();
    Crash(is_first ? "in the first start" : "in a recovery");
    return false;
  }

  // A kill leaves what is unsynced for a later cut.
  void Crash(const std::string& moment) {
    node_.reset();
    const bool is_kill = Below(6) == 0;
    ++tally_[is_kill ? "kills" : "cuts " + moment];
    if (!is_kill) {
      ++tally_["cuts"];
      disk_.LosePower();
    }
    disk_.Mend();
  }

  // Reads go on, and writes resume by themselves, unless the power is cut first.
  void Endure(const std::string& name) {
    ++tally_[name];
    for (Ledger& ledger : ledgers_) {
      // A read that meets the store's closing is refused.
      const auto reads = [&] { return !Attempt(ledger, [&] { ledger.Read(*node_, random_); }); };
      EXPECT_TRUE(Eventually(reads)) << "reads do not go on";
    }
    disk_.Mend();
    if (Below(2) == 0) disk_.Schedule(Fault::kDead, "", UpTo(30));
    const auto is_settled = [&] { return disk_.is_faulty() || !FailureOf([&] { node_->engine.BorrowStore(); }); };
    EXPECT_TRUE(Eventually(is_settled)) << "writes do not resume";
    disk_.Schedule(Fault::kDead, "", 0);
    if (disk_.is_faulty()) Crash("in a reopening");
  }

  // Returns the store's refusal, if any.
  std::optional<std::string> Attempt(const Ledger& ledger, const std::function<void()>& call) {
    try {
      call();
    } catch (const Error& error) {
      EXPECT_TRUE(error.code() == Code::kUnavailable || error.code() == Code::kOutcomeUnknown)
          << ledger.lane().name << ": " << error.what();
      return error.what();
    } catch (const std::logic_error& fault) {
      is_wrong_ = true;
      ADD_FAILURE() << ledger.lane().name << ": " << fault.what();
    }
    return std::nullopt;
  }

  void Audit() {
    for (Ledger& ledger : ledgers_) {
      EXPECT_EQ(Attempt(ledger, [&] { ledger.Audit(*node_, random_); }), std::nullopt) << ledger.lane().name;
    }
    const std::shared_ptr<embedded::Store> store = node_->engine.BorrowStore();
    RunBlocking(store->syncer().RequireSeen(store->db().GetLatestSequenceNumber()));
  }

  // Returns once every writer has been refused, and says when the fault began.
  std::string WorkUntil(Fault fault) {
    struct Moment {
      const char* name;
      const char* thread;
      size_t operations;
    };
    constexpr std::array kMoments = {Moment{"at any time", "", 200}, Moment{"in a sync", "cellar-sync", 100},
                                     Moment{"in a flush", "rocksdb:high", 12},
                                     Moment{"in a compaction", "rocksdb:low", 8}};
    const Moment& moment = kMoments.at(Below(kMoments.size()));
    disk_.Schedule(fault, moment.thread, UpTo(moment.operations));
    std::vector<std::jthread> readers;
    readers.reserve(kReaders);
    for (size_t i = 0; i < kReaders; ++i) {
      readers.emplace_back([this, seed = random_()](const std::stop_token& stop) { KeepReading(Random(seed), stop); });
    }
    std::vector<std::jthread> writers;
    writers.reserve(kWriters);
    for (size_t i = 0; i < kWriters; ++i) {
      writers.emplace_back([this, i, seed = random_()] { KeepWriting(Random(seed), i); });
    }
    writers.clear();
    return moment.name;
  }

  void KeepWriting(Random random, size_t writer) {
    while (!is_wrong_) {
      const size_t index = random() % ledgers_.size();
      if (index % kWriters != writer) continue;
      Ledger& ledger = ledgers_[index];
      latest_lane_ = index;
      if (const auto refusal = Attempt(ledger, [&] { ledger.Write(*node_, random); })) {
        EXPECT_TRUE(disk_.is_faulty()) << *refusal;
        return;
      }
    }
  }

  void KeepReading(Random random, const std::stop_token& stop) {
    while (!stop.stop_requested() && !is_wrong_) {
      std::this_thread::sleep_for(std::chrono::microseconds(random() % 300));
      // The lane with the newest write is the likeliest to show one too early.
      Ledger& ledger = ledgers_[random() % 2 == 0 ? latest_lane_.load() : random() % ledgers_.size()];
      if (ledger.lane().test && random() % 3 == 0) {
        Attempt(ledger, [&] { ledger.TestCondition(*node_); });
      } else if (ledger.lane().is_read_atomically) {
        Attempt(ledger, [&] { ledger.Read(*node_, random); });
      }
    }
  }

  static constexpr size_t kWriters = 4;
  static constexpr size_t kReaders = 2;

  Random random_;
  Tally& tally_;
  TemporaryDirectory root_;
  FragileDisk disk_;
  embedded::Options options_;
  ThreadPool pool_{2, "test-pool"};
  std::optional<Node> node_;
  std::deque<Ledger> ledgers_;
  std::atomic<size_t> latest_lane_ = 0;
  std::atomic<bool> is_wrong_ = false;
};

TEST(PowerCuts, LoseNothingAcknowledgedOrReadAndTearNothing) {
  constexpr uint64_t kCutsPerLife = 10;
  spdlog::set_level(spdlog::level::off);
  const absl::Cleanup speak = [] { spdlog::set_level(spdlog::level::info); };
  const uint64_t cuts = Setting("CELLAR_POWER_CUTS", 40);
  Tally tally;
  for (uint64_t seed = Setting("CELLAR_POWER_SEED", 1); tally["cuts"] < cuts; ++seed) {
    EXPECT_NO_THROW(Life(seed, tally).Run(std::min(cuts, tally["cuts"] + kCutsPerLife)));
    ASSERT_FALSE(HasFailure()) << "seed " << seed << ", after " << fmt::format("{}", tally);
  }
  fmt::print("{}\n", tally);
}

TEST(PowerCuts, SpareADirectoryWhoseFirstStartWasKilled) {
  ThreadPool pool(1, "test-pool");
  for (int operation = 1; operation <= 40; ++operation) {
    const TemporaryDirectory root;
    FragileDisk disk(root.path(), operation);
    const embedded::Options options{.directory = root.path() + "/a/b/c/data", .file_system = disk.file_system()};
    const auto start = [&] { return RunBlocking(embedded::EmbeddedEngine(options, pool).ClusterId()); };
    disk.Schedule(Fault::kDead, "", operation);
    FailureOf(start);
    disk.Mend();
    const std::string id = start();
    disk.LosePower();
    EXPECT_EQ(start(), id) << "killed at operation " << operation;
  }
}

// A store on a fragile disk, which each call opens and closes. Its namespaces stand for its data.
struct Starts {
  explicit Starts(uint64_t seed) : disk(root.path(), seed) {}

  std::set<std::string> Read() {
    std::set<std::string> names;
    for (const NamespaceSchema& schema : RunBlocking(Open().ListNamespaces())) names.insert(schema.name);
    return names;
  }

  embedded::EmbeddedEngine Open() {
    return {{.directory = root.path() + "/data", .file_system = disk.file_system()}, pool};
  }

  TemporaryDirectory root;
  ThreadPool pool{1, "test-pool"};
  FragileDisk disk;
};

// Random cuts seldom fall between one rename and its sync, and seldom then keep just the rename.
TEST(PowerCuts, SpareAStoreAtEachStepOfARecovery) {
  bool is_cut = true;
  for (int operation = 1; is_cut; ++operation) {
    Starts store(operation);
    RunBlocking(store.Open().CreateNamespace({"kept"}));
    store.disk.Schedule(Fault::kDead, "", operation);
    FailureOf([&] { store.Read(); });
    is_cut = store.disk.is_faulty();
    store.disk.LosePower(FragileDisk::Survivors::kOnlyTheLast);
    store.disk.Mend();
    SCOPED_TRACE(fmt::format("cut at operation {}", operation));
    ASSERT_NO_THROW(EXPECT_TRUE(store.Read().contains("kept")));
  }
}

TEST(PowerCuts, LoseNothingThatAStartOnAFullDiskHasShown) {
  for (const Fault fault : {Fault::kDead, Fault::kFailing}) {
    for (uint64_t seed = 1; seed <= 5; ++seed) {
      Starts store(seed);
      {
        embedded::EmbeddedEngine engine = store.Open();
        RunBlocking(engine.CreateNamespace({"kept"}));
        // The log takes the write, and its sync fails.
        store.disk.Schedule(fault, "cellar-sync", 2);
        ASSERT_EQ(FailureOf([&] { RunBlocking(engine.CreateNamespace({"unsynced"})); }), Code::kOutcomeUnknown);
      }
      store.disk.Schedule(Fault::kFull, "", 1);
      const std::set<std::string> shown = store.Read();
      EXPECT_TRUE(shown.contains("kept"));
      EXPECT_EQ(FailureOf([&] { RunBlocking(store.Open().CreateNamespace({"refused"})); }), Code::kUnavailable);
      store.disk.LosePower();
      store.disk.Mend();
      EXPECT_EQ(store.Read(), shown);
    }
  }
}

}  // namespace
}  // namespace cellar::test
