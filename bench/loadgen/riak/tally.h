// What the Riak workloads share, whatever the protocol.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "loadgen/random.h"
#include "loadgen/riak/api.h"
#include "loadgen/rows.h"
#include "loadgen/slot.h"
#include "loadgen/workload.h"

namespace cellar::bench::riak {

// A request is encoded once with these, and each call overwrites them.
inline const std::string kSomeKey = RowKey(RowKind::kData, 0);
inline constexpr std::string_view kSomeMember = "@@@@@@@@@@@@";

// An empty slot if the request has no such text.
Slot SlotOf(std::string_view request, std::string_view text);

// Overwrites a member with one that is new, bar a chance of about one in 2^64 for each pair.
void RandomizeMember(std::span<char> member, Random& random);

// Makes one call for each key, many at a time, in the keys' order.
void CallForEachKey(const std::string& endpoint, Framing framing, size_t keys,
                    const std::function<std::string(const std::string& key, size_t number)>& request,
                    const std::function<void(std::string_view reply)>& take);

// Every call adds one to what a key holds, so the sum over all keys must grow by the number of calls.
class TallyWorkload : public Workload {
 public:
  struct Plan {
    const Api& api;
    size_t keys;
    std::string update;
    std::string fetch;
    uint64_t (*count)(const Value& value);
  };
  TallyWorkload(std::string endpoint, Plan plan) : endpoint_(std::move(endpoint)), plan_(std::move(plan)) {}

  Framing framing() const final { return plan_.api.framing(); }
  std::unique_ptr<Client> NewClient(size_t index) override;
  void Prepare() override { sum_before_ = Sum(); }
  void Verify(uint64_t calls) override;

 protected:
  uint64_t Sum() const;

 private:
  std::string endpoint_;
  Plan plan_;
  uint64_t sum_before_ = 0;
};

}  // namespace cellar::bench::riak
