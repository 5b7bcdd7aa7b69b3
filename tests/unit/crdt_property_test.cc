#include <gtest/gtest.h>

#include <random>

#include "crdt/path.h"
#include "support/history.h"
#include "support/replica.h"

namespace cellar::test {
namespace {

using crdt::Kind;
using crdt::Operation;

constexpr std::array kFieldKinds{Kind::kCounter, Kind::kSet, Kind::kMap, Kind::kRegister, Kind::kFlag};

// Sites that change one key at random, and exchange deltas and whole states in any order.
class World {
 public:
  World(Kind kind, unsigned seed, size_t site_count) : kind_(kind), random_(seed), history_(kind) {
    for (size_t id = 1; id <= site_count; ++id) sites.push_back({Replica(kind, id, site_count > 1)});
  }

  struct Site {
    Replica replica;
    History::Known known{};
  };

  // Returns the site that it changed.
  Site& Step(bool sweeps_at_once) {
    Site& site = Any(sites);
    site.replica.site.now_us = 1000 * ++steps_;
    const size_t logged = site.replica.log.size();
    const size_t choice = Below(20);
    if (choice == 0) {
      site.replica.Delete();
      history_.Delete(site.known);
    } else if (choice < 11) {
      Update(site);
    } else if (choice < 13) {
      const Site& other = Any(sites);
      site.replica.MergeWhole(crdt::State(other.replica.state));
      site.known |= other.known;
    } else if (!messages_.empty()) {
      for (int tries = 0; tries < 4; ++tries) Deliver(Any(messages_), site);
    }
    site.replica.Sweep(sweeps_at_once ? SIZE_MAX : Below(3));
    const std::vector<crdt::Delta>& log = site.replica.log;
    if (log.size() > logged)
      messages_.push_back({{log.begin() + static_cast<ptrdiff_t>(logged), log.end()}, site.known});
    reads_.push_back({site.replica.clock(), site.known});
    return site;
  }

  // Sends each site's log to the others, by deltas alone, until nothing is new.
  void Settle() {
    std::vector<size_t> sent(sites.size());
    for (bool more = true; more;) {
      more = false;
      for (size_t from = 0; from < sites.size(); ++from) {
        Replica& sender = sites[from].replica;
        sender.Sweep();
        for (; sent[from] < sender.log.size(); ++sent[from]) {
          more = true;
          // Only to the next site, so that changes must pass through others.
          ASSERT_TRUE(sites[(from + 1) % sites.size()].replica.Receive(crdt::Delta(sender.log[sent[from]])));
        }
      }
    }
  }

  [[nodiscard]] std::string Expected(const Site& site) const { return history_.Value(site.known); }
  size_t Below(size_t limit) { return random_() % limit; }

  std::vector<Site> sites;

 private:
  struct Message {
    std::vector<crdt::Delta> deltas;
    History::Known known;
  };
  struct Read {
    crdt::Clock clock;
    History::Known known;
  };

  template <typename Choices>
  std::ranges::range_reference_t<Choices> Any(Choices& choices) {
    return choices[Below(choices.size())];
  }

  static void Deliver(const Message& message, Site& site) {
    if (!site.replica.Receive(message.deltas.front())) return;
    for (const crdt::Delta& delta : message.deltas) ASSERT_TRUE(site.replica.Receive(delta));
    site.known |= message.known;
  }

  void Update(Site& site) {
    const Operation operation = RandomOperation(kind_, 0);
    // From any site and any time, so it may be stale, or ahead of this site.
    const bool has_context = (kind_ == Kind::kSet || kind_ == Kind::kMap) && !reads_.empty() && Below(2) == 0;
    const Read* read = has_context ? &reads_[reads_.size() - 1 - Below(std::min<size_t>(reads_.size(), 8))] : nullptr;
    ASSERT_TRUE(site.replica.Apply(operation, read ? std::optional(read->clock) : std::nullopt));
    history_.Apply(site.known, operation, read ? std::optional(read->known) : std::nullopt);
  }

  Operation RandomOperation(Kind kind, int depth) {
    Operation operation{kind, std::string(1, "ab"[Below(depth == 1 ? 2 : 1)])};
    if (kind == Kind::kCounter) operation.amount = static_cast<int>(Below(2000)) - 1000;
    if (kind == Kind::kRegister) operation.value = std::to_string(Below(1000));
    if (kind == Kind::kFlag) operation.enable = Below(2) == 0;
    for (size_t left = crdt::IsScalar(kind) ? 0 : Below(4); left > 0; --left) {
      if (kind != Kind::kMap) {
        const size_t member = Below(kind == Kind::kHyperLogLog ? 50 : 3);
        operation.members.push_back({std::to_string(member), kind == Kind::kSet && Below(5) < 2});
        continue;
      }
      const Kind field = Any(kFieldKinds);
      if (field == Kind::kMap && depth == 2) continue;
      Operation update = RandomOperation(field, depth + 1);
      if (Below(3) == 0) {
        operation.removes.push_back({update.name, field});
      } else {
        operation.updates.push_back(std::move(update));
      }
    }
    return operation;
  }

  Kind kind_;
  std::mt19937 random_;
  History history_;
  uint64_t steps_ = 0;
  std::vector<Message> messages_;
  std::vector<Read> reads_;
};

struct Replicated {
  crdt::Clock clock;
  crdt::Entries entries;

  bool operator==(const Replicated&) const = default;
};

Replicated Join(const Replicated& left, const Replicated& right) {
  crdt::State state{{left.clock, 0, 0, 0, {}}, left.entries};
  const crdt::State other{{right.clock, 0, 0, 0, {}}, right.entries};
  crdt::Merge(state, crdt::WholeDelta(other, state.entries), {99, 99, 0, true});
  return {state.head.clock, state.entries};
}

// Without the items that are stored but hidden.
Replicated Canonical(const Replica& replica) { return Join({}, {replica.clock(), replica.state.entries}); }

class CrdtPropertyTest : public testing::TestWithParam<Kind> {
 protected:
  static unsigned seeds() { return GetParam() == Kind::kMap ? 300 : 60; }
};

TEST_P(CrdtPropertyTest, MergeIsCommutativeAssociativeAndIdempotent) {
  for (unsigned seed = 0; seed < seeds(); ++seed) {
    World world(GetParam(), seed, 3);
    std::vector<Replicated> states(40);
    for (Replicated& state : states) state = Canonical(world.Step(true).replica);
    for (int trial = 0; trial < 20; ++trial) {
      const auto any = [&]() -> const Replicated& { return states[world.Below(states.size())]; };
      const Replicated& a = any();
      const Replicated& b = any();
      const Replicated& c = any();
      ASSERT_TRUE(Join(a, a) == a) << "seed " << seed;
      ASSERT_TRUE(Join(a, b) == Join(b, a)) << "seed " << seed;
      ASSERT_TRUE(Join(Join(a, b), c) == Join(a, Join(b, c))) << "seed " << seed;
    }
  }
}

TEST_P(CrdtPropertyTest, SitesConvergeByDeltasHoweverLateTheySweep) {
  for (unsigned seed = 0; seed < seeds(); ++seed) {
    World world(GetParam(), seed, 3 + (seed % 2));
    for (int step = 0; step < 40; ++step) world.Step(false);
    world.Settle();
    const Replica& first = world.sites.front().replica;
    for (const World::Site& site : world.sites) {
      ASSERT_EQ(site.replica.Value(), first.Value()) << "seed " << seed;
      ASSERT_TRUE(Canonical(site.replica) == Canonical(first)) << "seed " << seed;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(EveryType, CrdtPropertyTest,
                         testing::Values(Kind::kCounter, Kind::kSet, Kind::kMap, Kind::kRegister, Kind::kFlag,
                                         Kind::kGrowOnlySet, Kind::kHyperLogLog),
                         [](const auto& each) { return std::string(NameOf(each.param)); });

using CrdtModelTest = CrdtPropertyTest;

TEST_P(CrdtModelTest, ValuesFollowTheHistoryAtEverySite) {
  for (unsigned seed = 0; seed < seeds(); ++seed) {
    World world(GetParam(), seed, 2 + (seed % 3));
    for (int step = 0; step < 50; ++step) {
      const World::Site& site = world.Step(true);
      ASSERT_EQ(site.replica.Value(), world.Expected(site)) << "seed " << seed << ", step " << step;
    }
  }
}

TEST_P(CrdtModelTest, ASiteWithoutPeersKeepsOnlyWhatIsPresent) {
  for (unsigned seed = 0; seed < seeds(); ++seed) {
    World world(GetParam(), seed, 1);
    for (int step = 0; step < 40; ++step) {
      const World::Site& site = world.Step(false);
      ASSERT_EQ(site.replica.Value(), world.Expected(site)) << "seed " << seed << ", step " << step;
    }
    Replica& replica = world.sites.front().replica;
    replica.Sweep();
    uint64_t members = 0;
    for (const auto& [path, entry] : replica.state.entries) {
      ASSERT_TRUE(entry.present() && entry == crdt::Entry{entry.items}) << "seed " << seed;
      members += crdt::IsRootMember(path) ? 1 : 0;
    }
    ASSERT_EQ(replica.state.head.size, members) << "seed " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(ExactTypes, CrdtModelTest,
                         testing::Values(Kind::kCounter, Kind::kSet, Kind::kMap, Kind::kRegister, Kind::kFlag,
                                         Kind::kGrowOnlySet),
                         [](const auto& each) { return std::string(NameOf(each.param)); });

}  // namespace
}  // namespace cellar::test
