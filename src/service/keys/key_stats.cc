#include "service/keys/key_stats.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

namespace cellar {
namespace {

// A bin is the position of a number's highest bit and the two bits after it.
size_t BinOf(uint64_t number) {
  const int shift = std::max(static_cast<int>(std::bit_width(number)) - 3, 0);
  return (shift * 4) + (number >> shift);
}

uint64_t TopOf(size_t bin) { return bin < 8 ? bin : (((bin % 4) + 5) << ((bin / 4) - 1)) - 1; }

uint64_t Percentile(std::span<const uint32_t> bins, uint64_t count, uint64_t percent) {
  size_t bin = 0;
  for (uint64_t below = bins[0]; below * 100 < count * percent;) below += bins[++bin];
  return TopOf(bin);
}

}  // namespace

void KeyStats::Record(Access access, std::optional<crdt::Kind> kind, Clock::time_point start, Clock::time_point end) {
  const uint64_t time_us = (end - start) / std::chrono::microseconds(1);
  const int64_t number = end.time_since_epoch() / kSlotLength;

  Stripe& stripe = stripes_.Mine();
  const std::lock_guard lock(stripe.mutex);
  Series& series = stripe.series[static_cast<size_t>(access)];
  ++series.totals[kind];
  Slot& slot = series.slots[number % kSlots];
  if (slot.number != number) slot = {number};
  slot.sum_us += time_us;
  slot.longest_us = std::max(slot.longest_us, time_us);
  ++slot.bins[std::min(BinOf(time_us), kBins - 1)];
}

void KeyStats::AddFigures(Access access, Clock::time_point now, std::map<std::string, uint64_t>& figures) const {
  const std::string_view verb = access == Access::kGet ? "get" : "put";
  const auto total_of = [&](crdt::Kind kind) -> uint64_t& {
    return figures[fmt::format("node_{}s_{}_total", verb, NameOf(kind))];
  };
  for (const crdt::Kind kind : {crdt::Kind::kCounter, crdt::Kind::kSet, crdt::Kind::kMap}) total_of(kind) = 0;
  uint64_t total = 0;
  Slot minute;
  stripes_.ForEach([&](Stripe& stripe) {
    const std::lock_guard lock(stripe.mutex);
    const Series& series = stripe.series[static_cast<size_t>(access)];
    for (const auto& [kind, count] : series.totals) {
      total += count;
      if (kind) total_of(*kind) += count;
    }
    for (const Slot& slot : series.slots) {
      if (slot.number + static_cast<int64_t>(kSlots) <= now.time_since_epoch() / kSlotLength) continue;
      minute.sum_us += slot.sum_us;
      minute.longest_us = std::max(minute.longest_us, slot.longest_us);
      std::ranges::transform(minute.bins, slot.bins, minute.bins.begin(), std::plus());
    }
  });
  const uint64_t count = std::accumulate(minute.bins.begin(), minute.bins.end(), uint64_t{0});
  figures[fmt::format("node_{}s", verb)] = count;
  figures[fmt::format("node_{}s_total", verb)] = total;
  // Each access reaches one replica.
  figures[fmt::format("vnode_{}s_total", verb)] = total;
  const auto time = [&](std::string_view name) -> uint64_t& {
    return figures[fmt::format("node_{}_fsm_time_{}", verb, name)];
  };
  time("mean") = count == 0 ? 0 : minute.sum_us / count;
  time("100") = minute.longest_us;
  for (const auto& [name, percent] : {std::pair("median", 50), std::pair("95", 95), std::pair("99", 99)}) {
    time(name) = std::min(Percentile(minute.bins, count, percent), minute.longest_us);
  }
}

std::map<std::string, uint64_t> KeyStats::Figures(Clock::time_point now) const {
  std::map<std::string, uint64_t> figures{{"pbc_active", pb_connections_open.load()},
                                          {"pbc_connects_total", pb_connections_total.load()}};
  AddFigures(Access::kGet, now, figures);
  AddFigures(Access::kPut, now, figures);
  return figures;
}

}  // namespace cellar
