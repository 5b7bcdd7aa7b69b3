#include "engine/embedded/row_writer.h"

#include <absl/random/random.h>

#include "base/bytes.h"
#include "base/error.h"
#include "engine/embedded/delete_markers.h"
#include "engine/embedded/retention.h"

namespace cellar::embedded {
namespace {

// For how many puts one erases the expired versions that compaction, which sees a page at a time, has to spare.
constexpr int32_t kPutsPerExpiry = 4096;

bool OneIn(int32_t times) {
  thread_local absl::InsecureBitGen random;
  return absl::Uniform(random, 0, times) == 0;
}

// Finding the versions that a put pushes out means walking its column. Where columns can be long only some puts
// do it, which keeps a put's cost constant on average; reads and deletes apply the cap for themselves.
bool ShouldTrimOnPut(const Retention& retention) {
  constexpr int32_t kVersionsPerPut = 128;
  if (retention.max_versions <= kVersionsPerPut) return true;
  return retention.max_versions != kForever && OneIn(retention.max_versions / kVersionsPerPut);
}

// A wide row of Cellar's own is a set or a map, whose small cells change one at a time and in no order.
size_t PageBytesOf(const Table& table) { return table.schema.name.is_internal() ? 512 : RowEditor::kPageBytes; }

}  // namespace

RowWriter::RowWriter(const RowEditor::Means& means, FutureDeletes& future_deletes, const Table& table,
                     std::string_view row, Timestamp now)
    : means_(means),
      future_deletes_(future_deletes),
      table_(table),
      row_(row),
      now_(now),
      present_(now),
      cells_(means, RowPrefix(table.cell_space, row), PageBytesOf(table)) {}

RowEditor& RowWriter::markers() {
  if (!markers_) markers_.emplace(means_, RowPrefix(table_.marker_space, row_));
  return *markers_;
}

void RowWriter::Remember(ChangeKind kind, const Position& deleted, bool named, const Retention& retention) {
  // Markers only stop puts that name a timestamp, which Cellar's own tables never get.
  if (table_.schema.name.is_internal()) return;
  const bool dated_in_future = named && deleted.timestamp > now_;
  if (dated_in_future) future_deletes_.Expect(deleted.timestamp, means_.effort);
  DeleteMarkers(markers(), now_).Record(kind, deleted, dated_in_future, retention);
}

std::optional<Timestamp> RowWriter::CoveringDelete(const StoredCell& cell) {
  if (cell.server_stamped && !future_deletes_.MayExist(now_)) return std::nullopt;
  return DeleteMarkers(markers(), now_).Covering(cell);
}

// Erases the dead versions that it passes, so that none comes back when a newer one goes.
void RowWriter::VisitRetained(const Family& family, const Position& from, const Position& to, Visitor visit) {
  ColumnTracker column;
  int64_t newer_versions = 0;
  cells_.Visit(from, to, [&](StoredCell& cell) {
    if (column.Enters(cell)) newer_versions = 0;
    if (Judge(family.retention, cell, newer_versions, now_) != Fate::kRetained) return Verdict::kErase;
    ++newer_versions;
    return visit(cell);
  });
}

void RowWriter::VisitColumn(const Family& family, std::string_view qualifier, Visitor visit) {
  VisitRetained(family, Position::ColumnStart(family.id, qualifier), Position::ColumnEnd(family.id, qualifier), visit);
}

void RowWriter::VisitFamily(const Family& family, Visitor visit) {
  VisitRetained(family, Position::FamilyStart(family.id), Position::FamilyStart(family.id + 1), visit);
}

void RowWriter::VisitNewest(const Family& family, std::string_view qualifier,
                            absl::FunctionRef<void(const StoredCell&)> visit) {
  VisitColumn(family, qualifier, [&](const StoredCell& cell) {
    if (cell.is_deleted()) return Verdict::kKeep;
    visit(cell);
    return Verdict::kStop;
  });
}

// Seeks past the versions that are neither spared by MIN_VERSIONS nor expired. Returns how many it has passed over.
int64_t RowWriter::EraseExpired(const Family& family, std::string_view qualifier) {
  int64_t versions = 0;
  VisitColumn(family, qualifier, [&](const StoredCell&) {
    return IsSparedFromTtl(family.retention, versions++) ? Verdict::kKeep : Verdict::kStop;
  });
  const Timestamp expired = now_ - (int64_t{family.retention.ttl_seconds} * 1000);
  if (versions <= family.retention.min_versions || expired < 0) return versions;
  cells_.Visit({family.id, qualifier, expired}, Position::ColumnEnd(family.id, qualifier),
               [](const StoredCell&) { return Verdict::kErase; });
  return versions;
}

bool RowWriter::Holds(const Condition& condition) {
  bool holds = condition.Holds(std::nullopt);
  VisitNewest(table_.FamilyNamed(condition.column.family), condition.column.qualifier, [&](const StoredCell& cell) {
    holds = condition.Holds(cell.value);
    present_ = std::max(present_, cell.timestamp);
  });
  return holds;
}

std::vector<Cell> RowWriter::ReadNewest(const ColumnSet& columns) {
  std::vector<Cell> cells;
  const auto read = [&](const Family& family, const ColumnSet::Qualifiers& qualifiers) {
    const auto copy = [&](const StoredCell& cell) {
      cells.push_back({{family.name, std::string(cell.qualifier)}, cell.timestamp, std::string(cell.value)});
    };
    for (const std::string& qualifier : qualifiers) {
      // What the caller then does with so many columns belongs on the pool too.
      means_.effort.SpendOnEntry(qualifier.size());
      means_.effort.PauseIfSpentAndQuick();
      VisitNewest(family, qualifier, copy);
    }
    if (!qualifiers.empty()) return;
    ColumnTracker column;
    VisitFamily(family, [&](const StoredCell& cell) {
      if (!cell.is_deleted() && column.Enters(cell)) copy(cell);
      return Verdict::kKeep;
    });
  };
  for (const auto& [name, qualifiers] : columns.families()) read(table_.FamilyNamed(name), qualifiers);
  if (columns.families().empty()) {
    for (const Family& family : table_.families) read(family, {});
  }
  return cells;
}

void RowWriter::Apply(std::span<const Change> changes) {
  if (table_.read_only && !changes.empty()) {
    throw Error(Code::kRefused, "table {} is read only", Quoted(table_.schema.name.text()));
  }
  for (const Change& change : changes) {
    if (change.kind == ChangeKind::kDeleteRow) {
      for (const Family& family : table_.families) DeleteUpTo(family, ChangeKind::kDeleteFamily, change);
      continue;
    }
    const Family& family = table_.FamilyNamed(change.column.family);
    switch (change.kind) {
      case ChangeKind::kPut:
        Put(family, {{family.id, change.column.qualifier, change.timestamp.value_or(present_)},
                     change.value,
                     change.ttl_ms.value_or(kNoTtl),
                     kEndOfTime,
                     !change.timestamp});
        break;
      case ChangeKind::kIncrement:
      case ChangeKind::kAppend:
      case ChangeKind::kReplace:
        Accumulate(family, change);
        break;
      case ChangeKind::kDeleteVersion:
        DeleteVersion(family, change);
        break;
      case ChangeKind::kDeleteFamilyVersion:
        DeleteFamilyVersion(family, change.timestamp.value_or(present_));
        break;
      default:
        DeleteUpTo(family, change.kind, change);
    }
  }
}

// Returns the timestamp that the version got.
Timestamp RowWriter::Put(const Family& family, StoredCell cell) {
  const bool trims = ShouldTrimOnPut(family.retention);
  if (IsSparedFromTtl(family.retention, 0) && !trims && OneIn(kPutsPerExpiry)) EraseExpired(family, cell.qualifier);
  int64_t versions = 0;
  VisitColumn(family, cell.qualifier, [&](const StoredCell& stored) {
    if (cell.server_stamped && stored.server_stamped) cell.timestamp = std::max(cell.timestamp, stored.timestamp);
    ++versions;
    return trims || (cell.server_stamped && stored.timestamp > cell.timestamp) ? Verdict::kKeep : Verdict::kStop;
  });
  if (const std::optional<Timestamp> deleted_at = CoveringDelete(cell)) {
    if (family.retention.keep_deleted == KeepDeleted::kNo || *deleted_at == cell.timestamp) return cell.timestamp;
    cell.deleted_at = *deleted_at;
  }
  cells_.Insert(cell);
  if (versions >= family.retention.max_versions) {
    // The new version counts even if it has already expired.
    versions = 0;
    cells_.Visit(Position::ColumnStart(family.id, cell.qualifier), Position::ColumnEnd(family.id, cell.qualifier),
                 [&](const StoredCell&) {
                   return ++versions > family.retention.max_versions ? Verdict::kErase : Verdict::kKeep;
                 });
  }
  return cell.timestamp;
}

void RowWriter::Accumulate(const Family& family, const Change& change) {
  const bool is_increment = change.kind == ChangeKind::kIncrement;
  StoredCell cell{{family.id, change.column.qualifier, present_}};
  cell.server_stamped = true;
  std::string value = is_increment ? Incremented(change.column, std::nullopt, change.value) : change.value;
  VisitNewest(family, cell.qualifier, [&](const StoredCell& newest) {
    if (is_increment) value = Incremented(change.column, newest.value, change.value);
    if (change.kind == ChangeKind::kAppend) value.insert(0, newest.value);
    cell.ttl_ms = newest.ttl_ms;
    // Put() follows a server's timestamp. Stepping past only a client's keeps counters from drifting ahead.
    if (!newest.server_stamped && newest.timestamp > present_) {
      cell.timestamp = std::min(newest.timestamp + 1, kEndOfTime - 1);
    }
  });
  ValidateValueSize(change.column, value.size());
  cell.ttl_ms = change.ttl_ms.value_or(cell.ttl_ms);
  cell.value = cells_.Keep(value);
  results_[change.column] = {change.column, Put(family, cell), std::move(value)};
}

// Each delete walks its column or family, so a short list of them could hold a wide row's lock for minutes.
void RowWriter::CountDeleteSteps(size_t steps) {
  const size_t most = means_.held_bytes_max / 4;
  delete_steps_ += steps;
  if (delete_steps_ > most) {
    throw Error(Code::kTooLarge, "the write's deletes would pass over more than {} cells; split it or raise --memory",
                most);
  }
}

void RowWriter::DeleteVersion(const Family& family, const Change& change) {
  const std::string_view qualifier = change.column.qualifier;
  std::optional<Timestamp> timestamp = change.timestamp;
  if (!timestamp) VisitNewest(family, qualifier, [&](const StoredCell& newest) { timestamp = newest.timestamp; });
  if (!timestamp) return;
  const Position version{family.id, qualifier, *timestamp};
  const auto erase = [&](const StoredCell& cell) {
    CountDeleteSteps(1);
    return cell.timestamp == version.timestamp ? Verdict::kErase : Verdict::kKeep;
  };
  if (family.retention.max_versions != kForever) {
    VisitColumn(family, qualifier, erase);
  } else {
    if (IsSparedFromTtl(family.retention, 0)) CountDeleteSteps(EraseExpired(family, qualifier));
    cells_.Visit(version, version, erase);
  }
  Remember(ChangeKind::kDeleteVersion, version, change.timestamp.has_value(), family.retention);
}

void RowWriter::DeleteFamilyVersion(const Family& family, Timestamp timestamp) {
  VisitFamily(family, [&](const StoredCell& cell) {
    CountDeleteSteps(1);
    return cell.timestamp == timestamp ? Verdict::kErase : Verdict::kKeep;
  });
  Remember(ChangeKind::kDeleteFamilyVersion, {family.id, {}, timestamp}, true, family.retention);
}

void RowWriter::DeleteUpTo(const Family& family, ChangeKind kind, const Change& change) {
  const bool named = change.timestamp.has_value();
  const Timestamp limit = change.timestamp.value_or(present_);
  ColumnTracker column;
  // What a server-stamped version has superseded goes with it, or the delete would bring back an older value.
  bool superseded = false;
  const auto remove = [&](StoredCell& cell) {
    CountDeleteSteps(1);
    if (column.Enters(cell)) superseded = false;
    superseded |= !named && cell.server_stamped;
    if (cell.timestamp > limit && !superseded) return Verdict::kKeep;
    // No time range both includes a version and ends before a delete with the same timestamp.
    if (family.retention.keep_deleted == KeepDeleted::kNo || cell.timestamp >= limit) return Verdict::kErase;
    if (cell.deleted_at <= limit) return Verdict::kKeep;
    cell.deleted_at = limit;
    return Verdict::kChanged;
  };
  if (kind == ChangeKind::kDeleteColumn) {
    VisitColumn(family, change.column.qualifier, remove);
  } else {
    VisitFamily(family, remove);
  }
  Remember(kind, {family.id, change.column.qualifier, change.timestamp.value_or(now_)}, named, family.retention);
}

std::vector<Cell> RowWriter::TakeResults() {
  std::vector<Cell> cells;
  cells.reserve(results_.size());
  for (auto& [column, cell] : results_) cells.push_back(std::move(cell));
  return cells;
}

void RowWriter::WriteTo(PageBatch& batch) {
  cells_.WriteTo(batch);
  if (markers_) markers_->WriteTo(batch);
}

}  // namespace cellar::embedded
