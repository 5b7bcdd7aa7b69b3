#pragma once

#include <atomic>
#include <limits>
#include <mutex>
#include <string_view>
#include <vector>

#include "engine/embedded/effort.h"
#include "engine/embedded/syncer.h"

namespace cellar::embedded {

// Orders the writes of each row, and tells its readers which sync to wait for. Rows share stripes by hash.
class RowLocks {
 public:
  static constexpr size_t kStripes = 8192;
  static constexpr Sequence kBeingWritten = std::numeric_limits<Sequence>::max();

  struct alignas(64) Stripe {
    // Throws Pause rather than keep a thread from other work for long.
    std::unique_lock<std::timed_mutex> Lock(const Effort& effort);

    std::timed_mutex mutex;
    // The last write here that promised a sync. It is kBeingWritten from before that write can be seen.
    std::atomic<Sequence> promised = 0;
  };

  static size_t IndexOf(std::string_view row) { return std::hash<std::string_view>()(row) % kStripes; }
  Stripe& StripeOf(std::string_view row) { return stripes_[IndexOf(row)]; }

  // Returns once every write that held a lock at the call has finished.
  void AwaitWritesInProgress();

 private:
  std::vector<Stripe> stripes_{kStripes};
};

}  // namespace cellar::embedded
