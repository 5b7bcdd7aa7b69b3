#include "loadgen/riak/tally.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "loadgen/connection.h"
#include "loadgen/riak/lag.h"

namespace cellar::bench::riak {
namespace {

constexpr size_t kSweepConnections = 64;

class TallyClient final : public Client {
 public:
  explicit TallyClient(const TallyWorkload::Plan& plan)
      : plan_(plan), request_(plan.update), key_(SlotOf(request_, kSomeKey)), member_(SlotOf(request_, kSomeMember)) {}

  std::string_view NextRequest() override {
    SetRowNumber(key_.In(request_), random_.Below(plan_.keys));
    RandomizeMember(member_.In(request_), random_);
    return request_;
  }

  void CheckReply(std::string_view reply) override { plan_.api.CheckUpdated(reply); }

 private:
  const TallyWorkload::Plan& plan_;
  Random random_;
  std::string request_;
  Slot key_;
  Slot member_;
};

uint64_t SumOf(const std::vector<uint64_t>& counts) { return std::reduce(counts.begin(), counts.end()); }

}  // namespace

std::string WithKey(std::string request, std::string_view key) {
  const Slot slot = SlotOf(request, kSomeKey);
  request.replace(slot.offset, slot.size, key);
  return request;
}

void RandomizeMember(std::span<char> member, Random& random) {
  constexpr std::string_view kLetters = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";
  random.FillLetters(member, kLetters);
}

void CallForEachKey(const std::string& endpoint, Framing framing, size_t keys,
                    const std::function<std::string(const std::string& key, size_t number)>& request,
                    const std::function<void(std::string_view reply)>& take) {
  std::vector<Connection> connections;
  while (connections.size() < std::min(keys, kSweepConnections)) connections.emplace_back(endpoint, framing);
  for (size_t next = 0; next < keys;) {
    const std::span round = std::span(connections).first(std::min(connections.size(), keys - next));
    for (Connection& connection : round) {
      connection.Send(request(RowKey(RowKind::kData, next), next));
      ++next;
    }
    for (Connection& connection : round) take(connection.AwaitReply());
  }
}

std::unique_ptr<Client> TallyWorkload::NewClient(size_t /*index*/) { return std::make_unique<TallyClient>(plan_); }

void TallyWorkload::Verify(uint64_t calls) {
  const std::vector<uint64_t> counts = CountsAt(endpoint_);
  if (const uint64_t sum = SumOf(counts); sum != sum_before_ + calls) {
    throw std::runtime_error(fmt::format("{} updates took the total from {} to {}", calls, sum_before_, sum));
  }
  const Clock::time_point deadline = Clock::now() + kStallLimit;
  while (!replica_.empty() && CountsAt(replica_) != counts) {
    if (Clock::now() > deadline) throw std::runtime_error("the replica still holds other values");
  }
}

Latencies TallyWorkload::SampleLags(Clock::time_point deadline) {
  return replica_.empty() ? Latencies() : ProbeLags(plan_, endpoint_, replica_, deadline);
}

uint64_t TallyWorkload::Sum() const { return SumOf(CountsAt(endpoint_)); }

std::vector<uint64_t> TallyWorkload::CountsAt(const std::string& endpoint) const {
  std::vector<uint64_t> counts;
  CallForEachKey(
      endpoint, plan_.api.framing(), plan_.keys,
      [&](const std::string& key, size_t) { return WithKey(plan_.fetch, key); },
      [&](std::string_view reply) { counts.push_back(plan_.count(plan_.api.ValueIn(reply))); });
  return counts;
}

}  // namespace cellar::bench::riak
