#include "support/model.h"

#include <algorithm>

#include "base/bytes.h"

namespace cellar::test {
namespace {

constexpr int64_t kDeleteMemoryMs = int64_t{7} * 24 * 60 * 60 * 1000;

bool Includes(const ColumnSet& set, const Column& column) {
  const auto family = set.families().find(column.family);
  if (family == set.families().end()) return set.families().empty();
  return family->second.empty() || family->second.contains(column.qualifier);
}

bool Holds(const Condition& condition, const std::string* stored) {
  if (condition.given.empty()) {
    const bool has_value = stored && !stored->empty();
    return condition.op == CompareOp::kNotEqual ? has_value : !has_value;
  }
  if (!stored) return false;
  const std::string& given = condition.given;
  const std::map<CompareOp, bool> outcomes = {
      {CompareOp::kLess, given < *stored},    {CompareOp::kLessOrEqual, given <= *stored},
      {CompareOp::kEqual, given == *stored},  {CompareOp::kNotEqual, given != *stored},
      {CompareOp::kGreater, given > *stored}, {CompareOp::kGreaterOrEqual, given >= *stored}};
  return outcomes.at(condition.op);
}

}  // namespace

bool Model::Delete::IsRemembered(Timestamp now) const { return now - std::max(timestamp, made_at) < kDeleteMemoryMs; }

bool Model::Delete::CoversUnnamedPuts(Timestamp now) const {
  return named && !exact && timestamp > made_at && timestamp > now;
}

void Model::SetClock(Timestamp now) {
  now_ = now;
  ExpireAll();
}

void Model::SetFamilies(Families families) {
  families_ = std::move(families);
  for (auto& [key, row] : rows_) {
    std::erase_if(row.columns, [&](const auto& entry) { return !families_.contains(entry.first.family); });
    std::erase_if(row.deletes, [&](const auto& entry) { return !families_.contains(entry.first.first); });
  }
  ExpireAll();
}

void Model::Compact(bool major) {
  for (auto& [key, row] : rows_) {
    row.hiding.clear();
    if (major) row.deletes.clear();
  }
}

const Retention& Model::RetentionOf(const std::string& family) const {
  if (!families_.contains(family)) throw Error(Code::kFamilyNotFound, "no family {}", family);
  return families_.at(family);
}

bool Model::Survives(const Column& column, const Versions::value_type& version, int64_t newer, Timestamp now) const {
  const Retention& family = RetentionOf(column.family);
  const int64_t age_ms = now - version.first;
  const bool expired = family.ttl_seconds != kForever && age_ms >= family.ttl_seconds * int64_t{1000};
  if (version.second.ttl_ms && age_ms >= *version.second.ttl_ms) return false;
  if (version.second.deleted_at && family.keep_deleted == KeepDeleted::kNo) return false;
  if (version.second.deleted_at && family.keep_deleted == KeepDeleted::kUntilTtl && expired) return false;
  return newer < (expired ? family.min_versions : family.max_versions);
}

void Model::Expire(Row& row, const Column& column) const {
  int64_t newer = 0;
  std::erase_if(row.columns.at(column), [&](const auto& version) {
    const bool survives = Survives(column, version, newer, now_);
    if (!survives && Survives(column, version, 0, now_)) row.hiding.insert(column);
    newer += survives ? 1 : 0;
    return !survives;
  });
}

void Model::ExpireAll() {
  for (auto& [key, row] : rows_) {
    for (const auto& [column, versions] : row.columns) Expire(row, column);
    std::erase_if(row.columns, [](const auto& entry) { return entry.second.empty(); });
  }
}

WriteResult Model::Write(const RowWrite& write) {
  Row row = rows_[write.row];
  Timestamp clock = now_;
  if (write.condition) {
    std::ignore = RetentionOf(write.condition->column.family);
    const auto* tested = NewestOf(row, write.condition->column);
    if (!Holds(*write.condition, tested ? &tested->second.value : nullptr)) return {};
    if (tested) clock = std::max(clock, tested->first);
  }
  std::map<Column, Cell> left;
  for (const Change& change : write.changes) {
    if (change.kind != ChangeKind::kDeleteRow) std::ignore = RetentionOf(change.column.family);
    if (change.is_delete()) {
      ApplyDelete(row, change, clock);
    } else if (change.kind == ChangeKind::kPut) {
      Put(row, change.column, change.timestamp.value_or(clock), {change.value, change.ttl_ms, !change.timestamp});
    } else {
      left[change.column] = Accumulate(row, change, clock);
    }
  }
  rows_[write.row] = std::move(row);
  WriteResult result{true, {}, nullptr};
  for (const auto& [column, cell] : left) result.cells.push_back(cell);
  return result;
}

const Model::Versions::value_type* Model::NewestOf(const Row& row, const Column& column) {
  if (!row.columns.contains(column)) return nullptr;
  for (const auto& version : row.columns.at(column)) {
    if (!version.second.deleted_at) return &version;
  }
  return nullptr;
}

std::optional<Timestamp> Model::FirstDeleteCovering(const Row& row, const Column& column, Timestamp timestamp,
                                                    bool server_stamped) const {
  std::set<Timestamp> covering;
  for (const Scope& scope : {Scope{column.family, {}}, Scope{column.family, column.qualifier}}) {
    for (auto [entry, end] = row.deletes.equal_range(scope); entry != end; ++entry) {
      const Delete& deletion = entry->second;
      if (!deletion.IsRemembered(now_)) continue;
      if (server_stamped && !deletion.CoversUnnamedPuts(now_)) continue;
      if (deletion.exact ? timestamp == deletion.timestamp : timestamp <= deletion.timestamp) {
        covering.insert(deletion.timestamp);
      }
    }
  }
  return covering.empty() ? std::nullopt : std::optional(*covering.begin());
}

Timestamp Model::Put(Row& row, const Column& column, Timestamp timestamp, Version version) const {
  const Retention& family = RetentionOf(column.family);
  Versions& versions = row.columns[column];
  for (const auto& [other_timestamp, other] : versions) {
    if (version.server_stamped && other.server_stamped) timestamp = std::max(timestamp, other_timestamp);
  }
  version.deleted_at = FirstDeleteCovering(row, column, timestamp, version.server_stamped);
  if (version.deleted_at && (family.keep_deleted == KeepDeleted::kNo || version.deleted_at == timestamp)) {
    return timestamp;
  }
  versions[timestamp] = std::move(version);
  if (std::ssize(versions) > family.max_versions) versions.erase(std::prev(versions.end()));
  Expire(row, column);
  return timestamp;
}

Cell Model::Accumulate(Row& row, const Change& change, Timestamp clock) const {
  const auto* newest = NewestOf(row, change.column);
  Version version{change.value, change.ttl_ms, true};
  Timestamp timestamp = clock;
  if (newest) {
    const std::string& before = newest->second.value;
    if (change.kind == ChangeKind::kAppend) {
      version.value = before + change.value;
    } else if (before.size() == 8) {
      version.value = BigEndian(ReadBigEndian<uint64_t>(before) + ReadBigEndian<uint64_t>(change.value));
    } else {
      throw Error(Code::kRefused, "not a counter");
    }
    if (!version.ttl_ms) version.ttl_ms = newest->second.ttl_ms;
    if (!newest->second.server_stamped && newest->first > clock)
      timestamp = std::min(newest->first + 1, kEndOfTime - 1);
  }
  return {change.column, Put(row, change.column, timestamp, version), version.value};
}

void Model::ApplyDelete(Row& row, const Change& change, Timestamp clock) const {
  const bool exact = change.kind == ChangeKind::kDeleteVersion || change.kind == ChangeKind::kDeleteFamilyVersion;
  Timestamp timestamp = change.timestamp.value_or(now_);
  if (exact && !change.timestamp) {
    const auto* newest = NewestOf(row, change.column);
    if (!newest) return;
    timestamp = newest->first;
  }
  const Delete deletion{timestamp, exact, change.timestamp.has_value(), now_};
  const Timestamp limit = exact || deletion.named ? timestamp : clock;
  if (change.kind == ChangeKind::kDeleteRow) {
    for (const auto& [family, retention] : families_) DeleteIn(row, {family, {}}, deletion, limit);
  } else if (change.kind == ChangeKind::kDeleteFamily || change.kind == ChangeKind::kDeleteFamilyVersion) {
    DeleteIn(row, {change.column.family, {}}, deletion, limit);
  } else {
    DeleteIn(row, {change.column.family, change.column.qualifier}, deletion, limit);
  }
}

void Model::DeleteIn(Row& row, const Scope& scope, const Delete& deletion, Timestamp limit) const {
  row.deletes.emplace(scope, deletion);
  const auto& [family, qualifier] = scope;
  for (auto entry = row.columns.lower_bound({family, qualifier.value_or("")}); entry != row.columns.end(); ++entry) {
    auto& [column, versions] = *entry;
    if (column.family != family || (qualifier && column.qualifier != qualifier)) break;
    Timestamp reach = limit;
    for (const auto& [timestamp, version] : versions) {
      if (version.server_stamped && !deletion.named) reach = std::max(reach, timestamp);
    }
    for (auto& [timestamp, version] : versions) {
      const bool covered = deletion.exact ? timestamp == limit : timestamp <= reach;
      if (covered) version.deleted_at = std::min(version.deleted_at.value_or(limit), limit);
    }
    std::erase_if(versions, [](const auto& each) { return each.second.deleted_at.value_or(kEndOfTime) <= each.first; });
    Expire(row, column);
  }
}

std::vector<Cell> Model::Select(const Row& row, const Selection& selection) {
  std::vector<Cell> cells;
  std::map<std::string, int64_t> found_in_family;
  for (const auto& [column, versions] : row.columns) {
    if (!Includes(selection.columns, column)) continue;
    const auto own = selection.family_time_ranges.find(column.family);
    const TimeRange range = own == selection.family_time_ranges.end() ? selection.time_range : own->second;
    int64_t found_in_column = 0;
    for (const auto& [timestamp, version] : versions) {
      if (timestamp < range.min || timestamp >= range.max) continue;
      if (version.deleted_at && range.max > *version.deleted_at) continue;
      if (++found_in_column > selection.max_versions) break;
      const int64_t place = found_in_family[column.family]++ - selection.family_offset;
      if (place >= 0 && place < selection.family_limit) cells.push_back({column, timestamp, version.value});
    }
  }
  return cells;
}

Piece Model::Read(const Get& get) const {
  if (!rows_.contains(get.row)) return {};
  std::vector<Cell> cells = Select(rows_.at(get.row), *get.selection);
  if (cells.empty()) return {};
  if (get.existence_only) cells.clear();
  return {get.row, std::move(cells)};
}

std::vector<Piece> Model::Read(const Scan& scan) const {
  std::vector<std::string> keys;
  for (const auto& [key, row] : rows_) {
    if (key >= scan.range.low && (scan.range.high.empty() || key < scan.range.high)) keys.push_back(key);
  }
  if (scan.reversed) std::ranges::reverse(keys);
  std::vector<Piece> pieces;
  int64_t rows = 0;
  for (const std::string& key : keys) {
    std::vector<Cell> cells = Select(rows_.at(key), scan.selection);
    if (cells.empty() || ++rows > scan.row_limit) continue;
    for (int64_t i = 0; i < std::ssize(cells); ++i) {
      if (i % scan.piece_cells == 0) pieces.push_back({key, {}, true});
      pieces.back().cells.push_back(std::move(cells[i]));
    }
    pieces.back().more = false;
  }
  return pieces;
}

std::optional<Cell> Model::Newest(const std::string& row, const Column& column) const {
  const auto* newest = rows_.contains(row) ? NewestOf(rows_.at(row), column) : nullptr;
  if (!newest) return std::nullopt;
  return Cell{column, newest->first, newest->second.value};
}

size_t Model::CountVersions() const {
  size_t count = 0;
  for (const auto& [key, row] : rows_) {
    for (const auto& [column, versions] : row.columns) count += versions.size();
  }
  return count;
}

bool Model::MayUncoverVersions(Timestamp later) const {
  for (const auto& [key, row] : rows_) {
    for (const Column& column : row.hiding) {
      if (!row.columns.contains(column)) continue;
      for (const auto& version : row.columns.at(column)) {
        const bool can_die_first = version.second.ttl_ms || version.second.deleted_at;
        if (can_die_first && !Survives(column, version, 0, later)) return true;
      }
    }
  }
  return false;
}

bool Model::MayReviveDeletes(Timestamp earlier) const {
  for (const auto& [key, row] : rows_) {
    for (const auto& [scope, deletion] : row.deletes) {
      if (deletion.IsRemembered(earlier) && !deletion.IsRemembered(now_)) return true;
      if (deletion.CoversUnnamedPuts(earlier) && !deletion.CoversUnnamedPuts(now_)) return true;
    }
  }
  return false;
}

}  // namespace cellar::test
