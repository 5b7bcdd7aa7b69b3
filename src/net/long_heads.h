#pragma once

#include <chrono>

#include "base/bytes.h"
#include "net/connection.h"

namespace cellar::net {

// Room for the longest row key, percent-encoded.
constexpr uint32_t kHeadBytesMax = 128 * kKiB;
// A head up to this long is part of each connection's own allowance.
constexpr size_t kShortHeadBytesMax = 8 * kKiB;

// A connection's turn at the memory for longer HTTP heads, which cannot overflow to disk and which anyone may send.
class LongHeadTurn {
 public:
  static constexpr std::chrono::milliseconds kLookInterval{100};

  explicit LongHeadTurn(const Connection& connection);
  LongHeadTurn(const LongHeadTurn&) = delete;
  LongHeadTurn& operator=(const LongHeadTurn&) = delete;
  ~LongHeadTurn() { Release(); }

  [[nodiscard]] bool is_held() const { return lease_.bytes() != 0; }
  Task<> Take();
  void Release();
  // For each step that waits for the client, and has not started.
  Task<> AwaitClient(Task<> step) { return is_held() ? Watch(std::move(step)) : std::move(step); }

  // Whether any connection waits for a turn.
  static bool IsInDemand();
  // While one does, call this at each interval on the client's thread. True once the client has kept its turn waiting
  // for a second in all.
  static bool LookForOverstay(const monitor::Client& client);

 private:
  Task<> Watch(Task<> step);

  const monitor::Client& client_;
  Lease lease_;
  bool awaits_client_ = false;
  int idle_looks_ = 0;
};

}  // namespace cellar::net
