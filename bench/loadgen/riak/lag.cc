#include "loadgen/riak/lag.h"

#include <deque>
#include <future>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <thread>

#include "loadgen/connection.h"

namespace cellar::bench::riak {
namespace {

constexpr std::chrono::milliseconds kProbeInterval{4};
constexpr std::chrono::milliseconds kPollInterval{1};

// Writing never waits for reading, or a stall of replication would count as a single slow probe.
class Probes {
 public:
  explicit Probes(const TallyWorkload::Plan& plan) : plan_(plan) {}

  void Write(const std::string& endpoint, Clock::time_point deadline) {
    Connection connection(endpoint, plan_.api.framing());
    Random random;
    for (Clock::time_point due = Clock::now(); Clock::now() < deadline; due += kProbeInterval) {
      std::this_thread::sleep_until(due);
      std::string key = kSomeKey;
      RandomizeMember(key, random);
      plan_.api.CheckUpdated(connection.Call(WithKey(plan_.update, key)));
      const std::lock_guard lock(mutex_);
      written_.push_back({std::move(key), Clock::now()});
    }
  }

  // In the order of their writes, so a probe that overtakes another counts as slower than it was.
  void AwaitWritten(Connection& replica, Latencies& lags) {
    while (const std::optional<Probe> probe = TakeOldest()) {
      const std::string fetch = WithKey(plan_.fetch, probe->key);
      while (plan_.count(plan_.api.ValueIn(replica.Call(fetch))) != 1) {
        if (Clock::now() > probe->acknowledged_at + kStallLimit) throw std::runtime_error("a write was not replicated");
        std::this_thread::sleep_for(kPollInterval);
      }
      lags.push_back(Clock::now() - probe->acknowledged_at);
    }
  }

 private:
  struct Probe {
    std::string key;
    Clock::time_point acknowledged_at;
  };

  std::optional<Probe> TakeOldest() {
    const std::lock_guard lock(mutex_);
    if (written_.empty()) return std::nullopt;
    Probe oldest = std::move(written_.front());
    written_.pop_front();
    return oldest;
  }

  const TallyWorkload::Plan& plan_;
  std::mutex mutex_;
  std::deque<Probe> written_;
};

}  // namespace

Latencies ProbeLags(const TallyWorkload::Plan& plan, const std::string& endpoint, const std::string& replica,
                    Clock::time_point deadline) {
  Probes probes(plan);
  Connection reader(replica, plan.api.framing());
  Latencies lags;
  std::future<void> writing = std::async(std::launch::async, [&] { probes.Write(endpoint, deadline); });
  while (writing.wait_for(kPollInterval) != std::future_status::ready) probes.AwaitWritten(reader, lags);
  writing.get();
  probes.AwaitWritten(reader, lags);
  return lags;
}

}  // namespace cellar::bench::riak
