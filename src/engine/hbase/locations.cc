#include "engine/hbase/locations.h"

namespace cellar::hbase {

bool Place::IsIn(const Region& region) const {
  const bool is_last = region.end_key.empty();
  if (!is_before) return region.start_key <= row && (is_last || row < region.end_key);
  return row.empty() ? is_last : region.start_key < row && (is_last || row <= region.end_key);
}

LocationPointer Locations::Find(const Place& place) const {
  auto after = by_start_.end();
  if (!place.is_before) {
    after = by_start_.upper_bound(place.row);
  } else if (!place.row.empty()) {
    after = by_start_.lower_bound(place.row);
  }
  if (after == by_start_.begin()) return nullptr;
  const LocationPointer& location = std::prev(after)->second;
  return place.IsIn(location->region) ? location : nullptr;
}

void Locations::Add(const LocationPointer& location) {
  const Region& region = location->region;
  if (const LocationPointer around_start = Find({region.start_key})) Forget(around_start);
  by_start_.erase(by_start_.lower_bound(region.start_key),
                  region.end_key.empty() ? by_start_.end() : by_start_.lower_bound(region.end_key));
  by_start_.emplace(region.start_key, location);
}

void Locations::Forget(const LocationPointer& location) {
  const auto found = by_start_.find(location->region.start_key);
  if (found != by_start_.end() && found->second == location) by_start_.erase(found);
}

}  // namespace cellar::hbase
