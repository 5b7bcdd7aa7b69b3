#pragma once

#include <absl/container/inlined_vector.h>
#include <rocksdb/write_batch.h>

#include <string>

namespace cellar::embedded {

// Entries to write atomically, with what that means for the cache.
struct PageBatch {
  struct Tail {
    std::string key;
    std::string page;  // Empty if it is deleted.
  };

  rocksdb::WriteBatch entries;
  absl::InlinedVector<Tail, 2> tails{};
};

}  // namespace cellar::embedded
