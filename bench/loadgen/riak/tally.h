// What the Riak workloads share, whatever the protocol.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "loadgen/random.h"
#include "loadgen/riak/api.h"
#include "loadgen/rows.h"
#include "loadgen/slot.h"
#include "loadgen/workload.h"

namespace cellar::bench::riak {

// Overwritten in each call, as kSomeKey is.
inline constexpr std::string_view kSomeMember = "@@@@@@@@@@@@";

// `key` is as long as kSomeKey.
std::string WithKey(std::string request, std::string_view key);

// Overwrites a member with one that is new, bar a chance of about one in 2^64 for each pair.
void RandomizeMember(std::span<char> member, Random& random);

// Makes one call for each key, many at a time, in the keys' order.
void CallForEachKey(const std::string& endpoint, Framing framing, size_t keys,
                    const std::function<std::string(const std::string& key, size_t number)>& request,
                    const std::function<void(std::string_view reply)>& take);

// Every call adds one to what a key holds, so the sum over all keys must grow by the number of calls. A replica
// must then come to hold the same in each key.
class TallyWorkload : public Workload {
 public:
  struct Plan {
    const Api& api;
    size_t keys;
    std::string update;
    std::string fetch;
    uint64_t (*count)(const Value& value);
  };
  TallyWorkload(std::string endpoint, std::string replica, Plan plan)
      : endpoint_(std::move(endpoint)), replica_(std::move(replica)), plan_(std::move(plan)) {}

  Connection Connect() const final { return {endpoint_, plan_.api.framing()}; }
  std::unique_ptr<Client> NewClient(size_t index) override;
  void Prepare() override { sum_before_ = Sum(); }
  void Verify(uint64_t calls) override;
  Latencies SampleLags(Clock::time_point deadline) override;

 protected:
  uint64_t Sum() const;

 private:
  std::vector<uint64_t> CountsAt(const std::string& endpoint) const;

  std::string endpoint_;
  std::string replica_;
  Plan plan_;
  uint64_t sum_before_ = 0;
};

}  // namespace cellar::bench::riak
