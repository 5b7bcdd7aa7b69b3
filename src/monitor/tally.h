#pragma once

#include <array>
#include <chrono>

#include "monitor/per_thread.h"

// Counts that any thread may add to without meeting another.
namespace cellar::monitor {

using Clock = std::chrono::steady_clock;

class Counter {
 public:
  void Add(uint64_t amount = 1) { parts_.Mine().fetch_add(amount, std::memory_order_relaxed); }
  [[nodiscard]] uint64_t Sum() const;

 private:
  PerThread<std::atomic<uint64_t>> parts_;
};

class Histogram {
 public:
  // The upper bound of each bucket but the last.
  static constexpr auto kBoundsUs =
      std::to_array<int64_t>({5, 10, 25, 50, 100, 250, 500, 1'000, 2'500, 5'000, 10'000, 25'000, 50'000, 100'000,
                              250'000, 500'000, 1'000'000, 2'500'000, 10'000'000});
  static constexpr size_t kBuckets = kBoundsUs.size() + 1;

  struct Totals {
    std::array<uint64_t, kBuckets> buckets{};
    uint64_t count = 0;
    std::chrono::duration<double> sum{};
  };

  void Add(std::chrono::nanoseconds time);
  [[nodiscard]] Totals Sum() const;

 private:
  struct Part {
    std::atomic<uint64_t> sum_ns;
    std::array<std::atomic<uint64_t>, kBuckets> buckets;
  };

  PerThread<Part> parts_;
};

}  // namespace cellar::monitor
