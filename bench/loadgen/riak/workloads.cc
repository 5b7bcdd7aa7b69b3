#include "loadgen/riak/workloads.h"

#include <fmt/format.h>

#include <array>
#include <stdexcept>
#include <vector>

#include "loadgen/connection.h"
#include "loadgen/riak/tally.h"

namespace cellar::bench::riak {
namespace {

using Change = Api::Change;

constexpr size_t kSmallSetMembers = 10;
constexpr size_t kLargeSetMembers = 1'000'000;
constexpr size_t kMembersPerLoad = 10'000;

// What a workload runs against.
struct Target {
  [[nodiscard]] Key KeyOf(std::string type) const { return {std::move(type), bucket, kSomeKey}; }
  [[nodiscard]] Connection Connect() const { return {endpoint, api.framing()}; }
  [[nodiscard]] Value Fetch(const Key& key) const { return api.ValueIn(Connect().Call(api.Fetch(key))); }
  void UpdateSet(Change change, std::span<const std::string> members) const {
    api.CheckUpdated(Connect().Call(api.UpdateSet(KeyOf("sets"), change, members)));
  }

  const Api& api;
  std::string endpoint;
  std::string replica;
  std::string bucket;
  size_t keys;
  size_t connections;
  size_t map_depth;
};

std::vector<std::string> NewMembers(size_t count) {
  Random random;
  std::vector<std::string> members(count, std::string(kSomeMember));
  for (std::string& member : members) RandomizeMember(member, random);
  return members;
}

// Their first letters spread them among the random ones.
std::vector<std::string> SmallSetMembers() {
  std::vector<std::string> members;
  for (const char letter : std::string_view("2AHOVaiqvz")) members.emplace_back(kSomeMember.size(), letter);
  return members;
}

void CheckSmallSet(const Value& set) {
  if (set.members != kSmallSetMembers) throw std::runtime_error(fmt::format("a small set has {} members", set.members));
}

uint64_t CounterOf(const Value& value) { return value.counter; }
uint64_t MembersOf(const Value& value) { return value.members; }

// Each update added one to the counter and one member to the set.
uint64_t UpdatesOf(const Value& map) {
  if (map.members == map.counter && map.has_register_value == (map.counter != 0)) return map.counter;
  throw std::runtime_error(fmt::format("a map's fields disagree: {} visits and {} tags", map.counter, map.members));
}

TallyWorkload::Plan SetAdds(const Target& target, size_t keys) {
  const Key key = target.KeyOf("sets");
  const std::array member{std::string(kSomeMember)};
  return {target.api, keys, target.api.UpdateSet(key, Change::kAdd, member), target.api.Fetch(key), MembersOf};
}

// The counter of key number N holds N + 1.
void CheckCounter(uint64_t number, const Value& value) {
  if (value.counter == number + 1) return;
  throw std::runtime_error(
      fmt::format("counter {} holds {}; was it loaded with the same --rows?", number, value.counter));
}

class CounterFetchClient final : public Client {
 public:
  explicit CounterFetchClient(const Target& target)
      : target_(target), request_(target.api.Fetch(target.KeyOf("counters"))), key_(SlotOf(request_, kSomeKey)) {}

  std::string_view NextRequest() override {
    number_ = random_.Below(target_.keys);
    SetRowNumber(key_.In(request_), number_);
    return request_;
  }

  void CheckReply(std::string_view reply) override { CheckCounter(number_, target_.api.ValueIn(reply)); }

 private:
  const Target& target_;
  Random random_;
  std::string request_;
  Slot key_;
  uint64_t number_ = 0;
};

class TargetWorkload : public Workload {
 public:
  explicit TargetWorkload(Target target) : target_(std::move(target)) {}

  Connection Connect() const final { return target_.Connect(); }

 protected:
  const Target& target() const { return target_; }

 private:
  Target target_;
};

class CounterFetches final : public TargetWorkload {
 public:
  using TargetWorkload::TargetWorkload;

  std::unique_ptr<Client> NewClient(size_t /*index*/) override {
    return std::make_unique<CounterFetchClient>(target());
  }

  void Prepare() override {
    const Api& api = target().api;
    if (target().Fetch(target().KeyOf("counters")).counter > 0) return;
    CallForEachKey(
        target().endpoint, api.framing(), target().keys,
        [&](const std::string& key, size_t number) {
          return api.Increment({"counters", target().bucket, key}, number + 1);
        },
        [&api](std::string_view reply) { api.CheckUpdated(reply); });
  }
};

// Visits each counter once: to make it, or to check it.
template <bool kIsLoad>
class CounterSweep final : public TargetWorkload {
 public:
  using TargetWorkload::TargetWorkload;

  std::optional<uint64_t> total_items() const override { return target().keys; }
  std::unique_ptr<Client> NewClient(size_t index) override { return std::make_unique<Share>(target(), index); }

 private:
  class Share final : public Client {
   public:
    Share(const Target& target, size_t first) : target_(target), number_(first) {}

    std::string_view NextRequest() override {
      if (number_ >= target_.keys) return {};
      const Key key{"counters", target_.bucket, RowKey(RowKind::kData, number_)};
      request_ = kIsLoad ? target_.api.Increment(key, number_ + 1) : target_.api.Fetch(key);
      return request_;
    }

    void CheckReply(std::string_view reply) override {
      if constexpr (kIsLoad) {
        target_.api.CheckUpdated(reply);
      } else {
        CheckCounter(number_, target_.api.ValueIn(reply));
      }
      number_ += target_.connections;
    }

   private:
    const Target& target_;
    uint64_t number_;
    std::string request_;
  };
};

class RepeatingClient final : public Client {
 public:
  RepeatingClient(std::vector<std::string> requests, std::function<void(std::string_view)> check)
      : requests_(std::move(requests)), check_(std::move(check)) {}

  std::string_view NextRequest() override { return requests_[random_.Below(requests_.size())]; }
  void CheckReply(std::string_view reply) override { check_(reply); }

 private:
  std::vector<std::string> requests_;
  std::function<void(std::string_view)> check_;
  Random random_;
};

// Adds one of the ten members again, since new ones would soon make it a large set.
class SmallSetAdds final : public TargetWorkload {
 public:
  using TargetWorkload::TargetWorkload;

  std::unique_ptr<Client> NewClient(size_t /*index*/) override {
    const Api& api = target().api;
    std::vector<std::string> adds;
    for (const std::string& member : SmallSetMembers()) {
      adds.push_back(api.UpdateSet(target().KeyOf("sets"), Change::kAdd, std::span(&member, 1)));
    }
    return std::make_unique<RepeatingClient>(std::move(adds),
                                             [&api](std::string_view reply) { api.CheckUpdated(reply); });
  }

  void Prepare() override { target().UpdateSet(Change::kAdd, SmallSetMembers()); }
  void Verify(uint64_t /*calls*/) override { CheckSmallSet(target().Fetch(target().KeyOf("sets"))); }
};

// Reads a set of ten, through which kPassedMembers others have passed.
template <size_t kPassedMembers>
class SmallSetFetches final : public TargetWorkload {
 public:
  using TargetWorkload::TargetWorkload;

  std::unique_ptr<Client> NewClient(size_t /*index*/) override {
    const Api& api = target().api;
    return std::make_unique<RepeatingClient>(std::vector{api.Fetch(target().KeyOf("sets"))},
                                             [&api](std::string_view reply) { CheckSmallSet(api.ValueIn(reply)); });
  }

  void Prepare() override {
    if (target().Fetch(target().KeyOf("sets")).members > 0) return;
    target().UpdateSet(Change::kAdd, SmallSetMembers());
    // All are in the set at once, which leaves the most to be reclaimed.
    const std::vector<std::string> members = NewMembers(kPassedMembers);
    for (const Change change : {Change::kAdd, Change::kRemove}) {
      for (size_t first = 0; first != members.size(); first += kMembersPerLoad) {
        target().UpdateSet(change, std::span(members).subspan(first, kMembersPerLoad));
      }
    }
  }
};

// Adds a new member at a random place in a set of at least a million.
class LargeSetAdds final : public TallyWorkload {
 public:
  explicit LargeSetAdds(const Target& target)
      : TallyWorkload(target.endpoint, {}, SetAdds(target, 1)), target_(target) {}

  void Prepare() override {
    for (uint64_t size = Sum(); size < kLargeSetMembers; size += kMembersPerLoad) {
      target_.UpdateSet(Change::kAdd, NewMembers(kMembersPerLoad));
    }
    TallyWorkload::Prepare();
  }

 private:
  Target target_;
};

template <typename Kind>
std::unique_ptr<Workload> New(const Target& target) {
  return std::make_unique<Kind>(target);
}

template <bool kIsHot>
std::unique_ptr<Workload> NewIncrements(const Target& target) {
  const Api& api = target.api;
  const Key key = target.KeyOf("counters");
  return std::make_unique<TallyWorkload>(
      target.endpoint, target.replica,
      TallyWorkload::Plan{api, kIsHot ? 1 : target.keys, api.Increment(key, 1), api.Fetch(key), CounterOf});
}

std::unique_ptr<Workload> NewSetAdds(const Target& target) {
  return std::make_unique<TallyWorkload>(target.endpoint, target.replica, SetAdds(target, target.keys));
}

std::unique_ptr<Workload> NewMapUpdates(const Target& target) {
  const Api& api = target.api;
  const Key key = target.KeyOf("maps");
  return std::make_unique<TallyWorkload>(
      target.endpoint, target.replica,
      TallyWorkload::Plan{api, target.keys, api.UpdateMap(key, kSomeMember, target.map_depth), api.Fetch(key),
                          UpdatesOf});
}

struct Named {
  std::string_view name;
  std::unique_ptr<Workload> (*make)(const Target&);
  std::string_view bucket = name;
};
constexpr auto kWorkloads = std::to_array<Named>({
    {"increment", NewIncrements<false>},
    {"hot-increment", NewIncrements<true>},
    {"fetch", New<CounterFetches>},
    {"load-counters", New<CounterSweep<true>>},
    {"check-counters", New<CounterSweep<false>>, "load-counters"},
    {"set-add", NewSetAdds},
    {"map-update", NewMapUpdates},
    {"small-set", New<SmallSetAdds>},
    {"large-set", New<LargeSetAdds>},
    {"set-fetch", New<SmallSetFetches<0>>},
    {"churned-fetch", New<SmallSetFetches<kLargeSetMembers>>},
});

}  // namespace

Workloads WithWorkloads(Workloads all) {
  for (const auto& protocol : {std::pair("riak", &HttpApi()), std::pair("pb", &ProtobufApi())}) {
    for (const Named& workload : kWorkloads) {
      const std::string name = fmt::format("{}-{}", protocol.first, workload.name);
      const std::string bucket = fmt::format("{}-{}", protocol.first, workload.bucket);
      all[name] = [bucket, api = protocol.second, make = workload.make](const Options& options) {
        if (!options.tls_ca.empty() || !options.user.empty()) throw std::runtime_error("it takes no TLS or login");
        return make({*api, options.endpoint, options.replica, fmt::format("{}_{}", options.table, bucket), options.rows,
                     options.connections, options.map_depth});
      };
    }
  }
  return all;
}

}  // namespace cellar::bench::riak
