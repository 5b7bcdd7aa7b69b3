#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "crdt/kind.h"
#include "monitor/per_thread.h"

namespace cellar {

// Counts and times the reads and writes of keys since the server started. Any thread may call it.
class KeyStats {
 public:
  using Clock = std::chrono::steady_clock;
  enum class Access : uint8_t { kGet, kPut };

  // Records one access when it goes. Objects have no kind.
  class Timer {
   public:
    Timer(KeyStats& stats, Access access, std::optional<crdt::Kind> kind = {})
        : stats_(stats), access_(access), kind_(kind) {}
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer() { stats_.Record(access_, kind_, start_, Clock::now()); }

   private:
    KeyStats& stats_;
    Access access_;
    std::optional<crdt::Kind> kind_;
    Clock::time_point start_ = Clock::now();
  };

  void Record(Access access, std::optional<crdt::Kind> kind, Clock::time_point start, Clock::time_point end);

  // By Riak's names. Those without "total" are of the last minute, and times are in microseconds.
  [[nodiscard]] std::map<std::string, uint64_t> Figures(Clock::time_point now) const;

  // Kept up by the protobuf protocol.
  std::atomic<uint64_t> pb_connections_open = 0;
  std::atomic<uint64_t> pb_connections_total = 0;

 private:
  // The last minute is the slot being filled and the five before it.
  static constexpr std::chrono::seconds kSlotLength{10};
  static constexpr size_t kSlots = 6;
  // Four for each power of two, up to an hour.
  static constexpr size_t kBins = 128;

  struct Slot {
    int64_t number = 0;
    uint64_t sum_us = 0;
    uint64_t longest_us = 0;
    std::array<uint32_t, kBins> bins{};
  };
  struct Series {
    std::map<std::optional<crdt::Kind>, uint64_t> totals;
    std::array<Slot, kSlots> slots;
  };
  struct Stripe {
    std::mutex mutex;
    std::array<Series, 2> series;
  };

  void AddFigures(Access access, Clock::time_point now, std::map<std::string, uint64_t>& figures) const;

  monitor::PerThread<Stripe> stripes_;
};

}  // namespace cellar
