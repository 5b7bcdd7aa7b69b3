#include "monitor/tally.h"

namespace cellar::monitor {

uint64_t Counter::Sum() const {
  uint64_t sum = 0;
  parts_.ForEach([&sum](const std::atomic<uint64_t>& part) { sum += part.load(std::memory_order_relaxed); });
  return sum;
}

void Histogram::Add(std::chrono::nanoseconds time) {
  size_t bucket = 0;
  while (bucket < kBoundsUs.size() && time > std::chrono::microseconds(kBoundsUs[bucket])) ++bucket;
  Part& part = parts_.Mine();
  part.buckets[bucket].fetch_add(1, std::memory_order_relaxed);
  part.sum_ns.fetch_add(time.count(), std::memory_order_relaxed);
}

Histogram::Totals Histogram::Sum() const {
  Totals totals;
  parts_.ForEach([&totals](const Part& part) {
    for (size_t bucket = 0; bucket < kBuckets; ++bucket) {
      const uint64_t count = part.buckets[bucket].load(std::memory_order_relaxed);
      totals.buckets[bucket] += count;
      totals.count += count;
    }
    totals.sum += std::chrono::duration<uint64_t, std::nano>(part.sum_ns.load(std::memory_order_relaxed));
  });
  return totals;
}

}  // namespace cellar::monitor
