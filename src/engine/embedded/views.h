#pragma once

#include <rocksdb/db.h>

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/embedded/table.h"

namespace cellar::embedded {

// What a read of several pages sees: the table's cells, schema and clock at one moment.
struct View {
  const rocksdb::Snapshot* snapshot;
  std::shared_ptr<const Table> table;
  Timestamp now;
};

// The open views. RocksDB's compaction filters ignore snapshots, so ours asks here what must stay.
class Views {
 public:
  using Id = uint64_t;

  Id Add(View view) {
    const std::lock_guard lock(mutex_);
    open_.emplace(++last_id_, std::move(view));
    return last_id_;
  }

  void Remove(Id id) {
    const std::lock_guard lock(mutex_);
    open_.erase(id);
  }

  [[nodiscard]] std::vector<View> All() const {
    const std::lock_guard lock(mutex_);
    std::vector<View> views;
    views.reserve(open_.size());
    for (const auto& [id, view] : open_) views.push_back(view);
    return views;
  }

 private:
  mutable std::mutex mutex_;
  Id last_id_ = 0;
  std::map<Id, View> open_;
};

}  // namespace cellar::embedded
