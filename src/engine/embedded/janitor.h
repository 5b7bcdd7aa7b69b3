#pragma once

#include <atomic>
#include <chrono>
#include <string>
#include <string_view>
#include <thread>

#include "engine/embedded/chores.h"
#include "engine/embedded/gaps.h"
#include "engine/embedded/table.h"

namespace cellar::embedded {

class Store;

// Gives disk space back in the background, where compaction alone would be slow to or cannot.
class Janitor {
 public:
  explicit Janitor(Store& store) : store_(store) {}

  // These only queue the work.
  void PurgeDroppedSpaces();
  void CompactTable(const TableName& name);
  void RemoveRowIfDead(SpaceId space, std::string row);
  // A read has crossed this many between two keys. RocksDB would keep them until enough else is
  // written, so once reads have lost about the time that a compaction takes, the latest range is noted as a
  // gap and compacted.
  void NoteTombstones(uint64_t count, const std::string& low, const std::string& high);
  void SweepTokens();
  // Now, and a few times in each window from now on, so that an idle server drops its records too.
  void KeepSweepingTokens();

  Gaps& gaps() { return gaps_; }

  void AwaitIdle() { chores_.AwaitIdle(); }
  // Abandons the work. Purging starts again when the store next opens.
  void Stop();

 private:
  void Purge();
  Gaps::Gap GapFrom(const std::string& low, const std::string& high);
  void ReclaimRows(const TableName& name, SpaceId space);
  void CompactSpace(SpaceId space) { CompactKeys(SpacePrefix(space), SpacePrefix(space + 1)); }
  void CompactKeys(const std::string& low, const std::string& high);

  Store& store_;
  std::atomic<bool> stopping_ = false;
  std::atomic<uint64_t> tombstones_crossed_ = 0;
  Gaps gaps_;
  // Only chores use it.
  std::chrono::steady_clock::time_point rests_until_{};
  Chores chores_;
  std::jthread sweep_timer_;
};

}  // namespace cellar::embedded
