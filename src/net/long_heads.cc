#include "net/long_heads.h"

#include <absl/cleanup/cleanup.h>

#include <atomic>
#include <unordered_map>

namespace cellar::net {
namespace {

// A head counts as arrived and as parsed.
constexpr size_t kTurnBytes = size_t{2} * kHeadBytesMax;
constexpr auto kIdleLooksMax = std::chrono::seconds(1) / LongHeadTurn::kLookInterval;

std::atomic<size_t> waiting = 0;
thread_local std::unordered_map<const monitor::Client*, LongHeadTurn*> held;

Budget& LongHeads(const Resources& resources) {
  static Budget budget(resources.request_bytes_max / 4);
  return budget;
}

}  // namespace

LongHeadTurn::LongHeadTurn(const Connection& connection)
    : client_(connection.client()), lease_(LongHeads(connection.resources())) {}

Task<> LongHeadTurn::Take() {
  ++waiting;
  const absl::Cleanup served = [] { --waiting; };
  co_await lease_.WaitFor(kTurnBytes);
  idle_looks_ = 0;
  held[&client_] = this;
}

void LongHeadTurn::Release() {
  if (!is_held()) return;
  held.erase(&client_);
  lease_.Release();
}

Task<> LongHeadTurn::Watch(Task<> step) {
  awaits_client_ = true;
  const absl::Cleanup ended = [this] { awaits_client_ = false; };
  co_await std::move(step);
}

bool LongHeadTurn::IsInDemand() { return waiting != 0; }

bool LongHeadTurn::LookForOverstay(const monitor::Client& client) {
  const auto found = held.find(&client);
  return found != held.end() && found->second->awaits_client_ && ++found->second->idle_looks_ >= kIdleLooksMax;
}

}  // namespace cellar::net
