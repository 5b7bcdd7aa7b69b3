#pragma once

#include <string>

#include "engine/hbase/setback.h"
#include "monitor/tally.h"
#include "net/client_loop.h"

namespace cellar::hbase {

inline monitor::Counter setbacks;

using Clock = net::ClientLoop::Clock;
using Deadline = Clock::time_point;

// Work that goes together ends by one deadline, which must not cut any of it much short.
inline bool AreClose(Deadline one, Deadline other) { return std::chrono::abs(one - other) < std::chrono::seconds(1); }

// The attempts at one piece of work: whether and when there is another.
class Attempts {
 public:
  Attempts(net::ClientLoop& loop, Deadline deadline) : loop_(loop), deadline_(deadline) {}

  // Waits, longer each time. Throws kUnavailable instead if the work should be given up.
  Task<> BackOff(Setback setback);

 private:
  net::ClientLoop& loop_;
  Deadline deadline_;
  int failures_ = 0;
  int unexplained_ = 0;
};

// Runs `attempt`, which returns a task and must be safe to repeat, until it ends without a Setback.
template <typename Attempt>
auto Persist(net::ClientLoop& loop, Deadline deadline, Attempt attempt) -> decltype(attempt()) {
  Attempts attempts(loop, deadline);
  while (true) {
    std::optional<Setback> failure;
    try {
      co_return co_await attempt();
    } catch (const Setback& setback) {
      failure = setback;
    }
    co_await attempts.BackOff(*failure);
  }
}

}  // namespace cellar::hbase
