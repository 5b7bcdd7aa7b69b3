#pragma once

#include "engine/embedded/stored_cell.h"
#include "model/schema.h"

namespace cellar::embedded {

enum class Fate : uint8_t { kRetained, kDead, kDeadWithAllOlder };

// Whether a family still holds a version, given how many newer ones it holds. Reads, writes and compaction all
// judge by this.
inline Fate Judge(const Retention& retention, const StoredCell& cell, int64_t newer_versions, Timestamp now) {
  if (newer_versions >= retention.max_versions) return Fate::kDeadWithAllOlder;
  const int64_t age_ms = now - cell.timestamp;
  const bool past_ttl = retention.ttl_seconds != kForever && age_ms >= int64_t{retention.ttl_seconds} * 1000;
  if (past_ttl && newer_versions >= retention.min_versions) return Fate::kDeadWithAllOlder;
  if (age_ms >= cell.ttl_ms) return Fate::kDead;
  if (cell.is_deleted()) {
    const bool kept =
        retention.keep_deleted == KeepDeleted::kYes || (retention.keep_deleted == KeepDeleted::kUntilTtl && !past_ttl);
    if (!kept) return Fate::kDead;
  }
  return Fate::kRetained;
}

// Whether a version that has this many newer ones would outlive the family's TTL.
inline bool IsSparedFromTtl(const Retention& retention, int64_t newer_versions) {
  return newer_versions < retention.min_versions && retention.ttl_seconds != kForever;
}

// Whether the fate of the versions after these can depend on how many more are newer.
inline bool CountsVersions(const Retention& retention, int64_t newer_versions) {
  return retention.max_versions != kForever || IsSparedFromTtl(retention, newer_versions);
}

// Tells when a walk over a row reaches another column. It copies the qualifier, as pages come and go meanwhile.
class ColumnTracker {
 public:
  bool Enters(const Position& cell) {
    if (cell.family == family_ && cell.qualifier == qualifier_) return false;
    family_ = cell.family;
    qualifier_.assign(cell.qualifier);
    return true;
  }

  void Reset() { family_ = 0; }
  [[nodiscard]] const std::string& qualifier() const { return qualifier_; }

 private:
  FamilyId family_ = 0;
  std::string qualifier_;
};

}  // namespace cellar::embedded
