// EmbeddedEngine's call that lends its caches' memory to others.

#include <rocksdb/table.h>

#include <algorithm>

#include "engine/embedded/embedded_engine.h"
#include "engine/embedded/store.h"

namespace cellar::embedded {

void EmbeddedEngine::FitCachesInto(size_t bytes) {
  constexpr size_t kSteps = 64;
  const std::shared_ptr<Store> store = keeper_.BorrowIfOpen();
  if (!store) return;
  const Options& options = store->options();
  const size_t room = bytes - std::min(bytes, rewrite_budget_.used());
  const size_t steps =
      std::clamp(room * kSteps / (options.tail_cache_bytes + options.block_cache_bytes), kSteps / 16, kSteps);
  const size_t tail_bytes = options.tail_cache_bytes * steps / kSteps;
  if (tail_bytes == store->tails().bytes_max()) return;
  store->tails().Resize(tail_bytes);
  const rocksdb::Options settings = store->db().GetOptions();
  settings.table_factory->GetOptions<rocksdb::BlockBasedTableOptions>()->block_cache->SetCapacity(
      options.block_cache_bytes * steps / kSteps);
}

}  // namespace cellar::embedded
