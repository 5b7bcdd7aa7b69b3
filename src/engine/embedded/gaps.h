#pragma once

#include <absl/functional/function_ref.h>
#include <rocksdb/types.h>
#include <rocksdb/write_batch.h>

#include <atomic>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace cellar::embedded {

// Ranges of keys that hold only tombstones, such as the head of a queue. Reads jump over them, which matters most while
// a snapshot keeps compaction from removing them.
class Gaps {
 public:
  // No page is in [low, high) at `since`, nor at any later sequence number.
  struct Gap {
    std::string low;
    std::string high;
    rocksdb::SequenceNumber since;
  };

  // Those that overlap [low, high) and hold for a read that sees `sequence`. Ask once no write can join what it sees.
  std::vector<Gap> Within(std::string_view low, std::string_view high, rocksdb::SequenceNumber sequence);

  // Call this before writing the batch, and under the same row locks.
  void MakeRoomFor(const rocksdb::WriteBatch& batch);

  // Learns how much of [low, high) is a gap, from its start. `look` must first wait for the writes in progress, and
  // then return what a snapshot shows. One thread at a time may call this.
  void Learn(const std::string& low, const std::string& high, absl::FunctionRef<Gap()> look);

 private:
  std::mutex mutex_;
  // Oldest first. One that is being learnt holds for no read yet, but writes already narrow it.
  std::vector<Gap> gaps_;
  std::atomic<bool> has_gaps_ = false;
  size_t writes_since_use_ = 0;
};

// Where a search from `key` may start instead: forwards, or for what is before it.
std::string_view PastGaps(const std::vector<Gaps::Gap>& gaps, std::string_view key);
std::string_view BeforeGaps(const std::vector<Gaps::Gap>& gaps, std::string_view key);

}  // namespace cellar::embedded
