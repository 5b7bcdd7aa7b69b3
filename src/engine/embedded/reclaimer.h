#pragma once

#include <rocksdb/compaction_filter.h>

#include <functional>
#include <memory>
#include <vector>

#include "engine/embedded/catalog.h"
#include "engine/embedded/forgotten_times.h"
#include "engine/embedded/views.h"

namespace cellar::embedded {

// What one compaction goes by.
struct ReclaimPlan {
  std::shared_ptr<const Catalog> catalog;  // Null while the store is opening.
  std::vector<View> views;
  Timestamp now = 0;
  ForgottenTimes forgotten_tokens;
  // Told of a tail that has no cells left and says that there are earlier pages. Only a writer, under the row's
  // lock, can tell whether there still are.
  std::function<void(SpaceId, std::string row)> on_bare_tail;
};

// Makes compaction drop expired cells and markers, and whatever belonged to dropped tables and families. A page is
// always written whole, so each can be judged alone.
std::shared_ptr<rocksdb::CompactionFilterFactory> MakeReclaimer(std::function<ReclaimPlan()> plan);

}  // namespace cellar::embedded
