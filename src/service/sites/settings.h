#pragma once

#include <string>

#include "base/bytes.h"
#include "service/sites/runtime.h"

namespace cellar::sites {

struct Settings {
  // Empty to keep the stored one. A site that has never had a name takes no peers.
  std::string name{};
  // It must differ for a copy of the store. The engine's id is added to it.
  std::string place{};
  // Whether this server is told of peers, rather than only found by them.
  bool dials = false;

  // Whether other servers write to the same store, and if so for how long one of their writes can be under way.
  bool is_shared = false;
  Duration write_time_max{};

  // Between greetings, reports and collections.
  Duration round = std::chrono::seconds(1);
  Duration comparison_interval = std::chrono::minutes(10);
  // Outboxes stop waiting for a neighbour that has been away for so long. It then catches up by a comparison.
  Duration absence_max = std::chrono::hours(1);

  // For each peer, and for garbage. Rows that do not fit are found again by a scan.
  size_t backlog_bytes = 8 * kMiB;
  size_t batch_keys = 1024;
  // A key with more entries is sent in ranges.
  size_t range_entries = 2048;
  // Of an object's large siblings, in one call. One always goes.
  size_t sibling_bytes = 10 * kMiB;
  // Each step of a comparison cuts a span of rows into so many.
  size_t fan_out = 16;
};

}  // namespace cellar::sites
