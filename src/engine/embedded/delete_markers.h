#pragma once

#include <optional>

#include "engine/embedded/row_editor.h"
#include "model/schema.h"
#include "model/write.h"

namespace cellar::embedded {

// HBase forgets deletes at its weekly major compaction.
constexpr int64_t kMarkerLifetimeMs = int64_t{7} * 24 * 60 * 60 * 1000;

// Remembers a row's deletes, so that a put which arrives late with an older timestamp stays deleted. Deletes remove
// their cells when they are made, so reads never look here, and deleted rows cost a scan nothing.
//
// Markers are the cells of a row with the same key in the table's marker space. Their qualifier is a letter (F family,
// f family version, C column, c version) and then the deleted column's, and their cell TTL ends their life. All but
// those dated in the future are flagged as server-stamped.
class DeleteMarkers {
 public:
  DeleteMarkers(RowEditor& editor, Timestamp now) : editor_(editor), now_(now) {}

  void Record(ChangeKind kind, const Position& deleted, bool dated_in_future, const Retention& retention);

  // The timestamp of the earliest remembered delete that covers a new version.
  std::optional<Timestamp> Covering(const StoredCell& cell);

 private:
  std::optional<Timestamp> CoveringOfKind(ChangeKind kind, const StoredCell& cell);

  RowEditor& editor_;
  Timestamp now_;
};

}  // namespace cellar::embedded
