#pragma once

#include <cstdint>
#include <exception>

#include "base/bytes.h"

namespace cellar::embedded {

// Thrown when work has to wait for the disk or a lock, or has had its turn. Whatever throws it can be called again.
struct Pause : std::exception {};

// The Pause of a write that has outgrown its allowance of memory.
struct NeedsMemory : Pause {
  explicit NeedsMemory(size_t least) : bytes(least) {}
  size_t bytes;
};

// One turn of work on the current thread. Every operation takes a quick turn on the network thread, where most
// finish, and any further turns on the pool.
class Effort {
 public:
  enum class Kind : uint8_t { kQuick, kBlocking };

  explicit Effort(Kind kind)
      : may_block_(kind == Kind::kBlocking), bytes_left_(may_block_ ? kBlockingTurnBytes : kQuickTurnBytes) {
    thread_may_block = may_block_;
    thread_read_failed = false;
  }
  Effort(const Effort&) = delete;
  Effort& operator=(const Effort&) = delete;
  ~Effort() { thread_may_block = true; }

  // For code that RocksDB calls.
  static bool ThreadMayBlock() { return thread_may_block; }
  static void NoteFailedRead() { thread_read_failed = true; }

  // Whether a file could not be read during this turn, whatever RocksDB made of it.
  [[nodiscard]] static bool ReadFailed() { return thread_read_failed; }
  [[nodiscard]] bool may_block() const { return may_block_; }

  void Spend(size_t bytes) { bytes_left_ -= static_cast<int64_t>(bytes); }
  // One visit to RocksDB costs about as much as handling this many more bytes.
  void SpendOnEntry(size_t bytes) { Spend(bytes + 256); }

  void PauseIfSpent() const {
    if (bytes_left_ < 0) throw Pause();
  }

  // For work that starts over after a pause, and so must be left to finish on the pool.
  void PauseIfSpentAndQuick() const {
    if (!may_block_) PauseIfSpent();
  }

 private:
  // About a millisecond, and some tens of them.
  static constexpr int64_t kQuickTurnBytes = 512 * kKiB;
  static constexpr int64_t kBlockingTurnBytes = 8 * kMiB;

  static inline thread_local bool thread_may_block = true;
  static inline thread_local bool thread_read_failed = false;

  bool may_block_;
  int64_t bytes_left_;
};

}  // namespace cellar::embedded
