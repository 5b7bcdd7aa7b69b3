// What a protocol implements to be measured. A wrong answer is reported by throwing, which ends the run.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "loadgen/connection.h"
#include "loadgen/options.h"

namespace cellar::bench {

using Clock = std::chrono::steady_clock;
using Latencies = std::vector<Clock::duration>;

// One connection's conversation: requests and replies alternate.
class Client {
 public:
  virtual ~Client() = default;

  // Returns bytes that stay valid until the next call; none once a finite workload is done.
  virtual std::string_view NextRequest() = 0;
  virtual void CheckReply(std::string_view reply) = 0;

  // Asked after each reply. A request that it returns is timed and counted with those before it, as one call.
  virtual std::string_view FollowUp() { return {}; }
};

// Clients may run on different threads, so they share nothing that changes.
class Workload {
 public:
  virtual ~Workload() = default;

  virtual Connection Connect() const = 0;

  // Set by workloads that do a fixed amount of work instead of running for a duration. The rate then counts these.
  virtual std::optional<uint64_t> total_items() const { return std::nullopt; }

  // `index` counts connections from zero.
  virtual std::unique_ptr<Client> NewClient(size_t index) = 0;

  // These two run outside the timed part. `calls` is how many were answered, which is all that were sent.
  virtual void Prepare() {}
  virtual void Verify(uint64_t /*calls*/) {}

  // Runs beside the clients, on a thread of its own. Returns how long some writes took to reach Options::replica.
  virtual Latencies SampleLags(Clock::time_point /*deadline*/) { return {}; }
};

using Workloads = std::map<std::string, std::function<std::unique_ptr<Workload>(const Options&)>>;

}  // namespace cellar::bench
