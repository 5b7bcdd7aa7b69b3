#include "engine/embedded/delete_markers.h"

#include "engine/embedded/retention.h"

namespace cellar::embedded {
namespace {

using Verdict = RowEditor::Verdict;

bool CoversOneTimestamp(ChangeKind kind) {
  return kind == ChangeKind::kDeleteVersion || kind == ChangeKind::kDeleteFamilyVersion;
}

std::string MarkerQualifier(ChangeKind kind, std::string_view qualifier) {
  if (kind == ChangeKind::kDeleteFamily) return "F";
  if (kind == ChangeKind::kDeleteFamilyVersion) return "f";
  return std::string(kind == ChangeKind::kDeleteColumn ? "C" : "c").append(qualifier);
}

}  // namespace

void DeleteMarkers::Record(ChangeKind kind, const Position& deleted, bool dated_in_future, const Retention& retention) {
  StoredCell marker{{deleted.family, editor_.Keep(MarkerQualifier(kind, deleted.qualifier)), deleted.timestamp}};
  marker.ttl_ms = std::max<int64_t>(now_ - deleted.timestamp, 0) + kMarkerLifetimeMs;
  marker.server_stamped = !dated_in_future;
  // It covers more than the earlier ones, for longer. But where deleted cells are kept, those still say when a late
  // put was deleted.
  if (!CoversOneTimestamp(kind) && retention.keep_deleted == KeepDeleted::kNo) {
    editor_.Visit(marker, Position::ColumnEnd(marker.family, marker.qualifier),
                  [](const StoredCell&) { return Verdict::kErase; });
  }
  editor_.Insert(marker);
}

std::optional<Timestamp> DeleteMarkers::Covering(const StoredCell& cell) {
  if (editor_.empty()) return std::nullopt;
  std::optional<Timestamp> earliest;
  for (const ChangeKind kind : {ChangeKind::kDeleteFamily, ChangeKind::kDeleteColumn, ChangeKind::kDeleteFamilyVersion,
                                ChangeKind::kDeleteVersion}) {
    if (cell.server_stamped && CoversOneTimestamp(kind)) continue;
    const std::optional<Timestamp> found = CoveringOfKind(kind, cell);
    if (found && (!earliest || found < earliest)) earliest = found;
  }
  return earliest;
}

std::optional<Timestamp> DeleteMarkers::CoveringOfKind(ChangeKind kind, const StoredCell& cell) {
  const std::string qualifier = MarkerQualifier(kind, cell.qualifier);
  const Position last{cell.family, qualifier, cell.timestamp};
  std::optional<Timestamp> found;
  editor_.Visit(CoversOneTimestamp(kind) ? last : Position::ColumnStart(cell.family, qualifier), last,
                [&](const StoredCell& marker) {
                  if (Judge(Retention{}, marker, 0, now_) != Fate::kRetained) return Verdict::kErase;
                  // A write that names no timestamp comes after every delete but one dated in the future.
                  const bool still_ahead = !marker.server_stamped && marker.timestamp > now_;
                  if (!cell.server_stamped || still_ahead) found = marker.timestamp;
                  return Verdict::kKeep;
                });
  return found;
}

}  // namespace cellar::embedded
