#pragma once

#include <rocksdb/db.h>

#include <atomic>
#include <mutex>

#include "engine/embedded/effort.h"
#include "model/cell.h"

namespace cellar::embedded {

// Only a delete dated in the future can cover a put that names no timestamp. Such deletes are rare, so knowing a time
// by which all of them have passed spares most puts a lookup. It is stored under the key 'd', as 8 big-endian bytes.
class FutureDeletes {
 public:
  explicit FutureDeletes(rocksdb::DB& db);

  [[nodiscard]] bool MayExist(Timestamp now) const { return now < all_past_at_; }

  // Call this before storing such a delete. It throws Pause if it has to write during a quick turn.
  void Expect(Timestamp timestamp, const Effort& effort);

 private:
  rocksdb::DB& db_;
  std::mutex mutex_;
  std::atomic<Timestamp> all_past_at_ = 0;
};

}  // namespace cellar::embedded
