#include "support/workload.h"

#include <algorithm>

#include "base/bytes.h"

namespace cellar::test {

// Counts through all strings of the bytes that matter to escaping, so keys are often each other's prefixes.
std::string Workload::Key(int64_t number) {
  constexpr std::string_view kDigits("\0\xff\1k", 4);
  std::string key;
  for (; number > 0; number = (number - 1) / 4) key.push_back(kDigits[(number - 1) % 4]);
  return key;
}

std::string Workload::SomeFamily() {
  return std::next(model_.families().begin(), Below(std::ssize(model_.families())))->first;
}

Retention Workload::SomeRetention() {
  Retention retention;
  retention.max_versions = OneOf({1, 1, 2, 3, 5, 100, kForever, kForever});
  retention.ttl_seconds = OneOf({1, 5, 3600, kForever, kForever, kForever});
  // With these and no cap, one put in thousands reclaims at random, so such a seed may not replay.
  retention.min_versions = std::min(OneOf({0, 0, 1, 2}), retention.max_versions);
  retention.keep_deleted = OneOf({KeepDeleted::kNo, KeepDeleted::kNo, KeepDeleted::kYes, KeepDeleted::kUntilTtl});
  return retention;
}

Timestamp Workload::SomeTimestamp() {
  if (OneIn(6)) return Below(8);
  return model_.now() + OneOf<int64_t>({0, 0, 0, 0, -10, -1000, -5000}) + Below(8) - 4;
}

TimeRange Workload::SomeTimeRange() {
  if (OneIn(2)) return {0, SomeTimestamp()};
  const Timestamp one = SomeTimestamp();
  const Timestamp other = OneIn(3) ? kEndOfTime : SomeTimestamp();
  return {std::min(one, other), std::max(one, other)};
}

std::string Workload::SomeValue() {
  std::string value = BigEndian(random_());
  if (OneIn(4)) return value;
  value.resize(Below(OneIn(2) ? shape_.value_bytes_max : (shape_.value_bytes_max / 8) + 1), value.front());
  return value;
}

Change Workload::SomeChange(const std::string& row) {
  using enum ChangeKind;
  Change change{kPut, SomeColumn()};
  if (OneIn(3)) change.kind = OneOf({kIncrement, kAppend, kDeleteVersion, kDeleteColumn});
  if (OneIn(25)) change.kind = OneOf({kDeleteFamilyVersion, kDeleteFamily, kDeleteRow});
  if (OneIn(200)) change.column.family = AnyFamilyName();
  const std::optional<Cell> newest = model_.Newest(row, change.column);

  const bool accumulates = change.kind == kIncrement || change.kind == kAppend;
  if (change.kind == kDeleteFamilyVersion || (!accumulates && OneIn(2))) {
    change.timestamp = newest && OneIn(4) ? newest->timestamp : SomeTimestamp();
  }
  if (change.kind == kPut && OneIn(40)) change.timestamp = OneOf({model_.now() + 3'600'000, kEndOfTime - 1});
  if (change.is_delete()) return change;

  // Most increments should succeed, or few writes would.
  if (change.kind == kIncrement && newest && newest->value.size() != 8 && !OneIn(5)) change.kind = kAppend;
  change.value = change.kind == kIncrement ? BigEndian(random_()) : SomeValue();
  if (OneIn(6)) change.ttl_ms = OneOf({0, 1, 3, 1000, 5000, 7'200'000});
  return change;
}

// Fills or empties a run of columns, or a run of versions where the columns are few.
std::vector<Change> Workload::BulkChanges() {
  const ChangeKind kind = OneIn(4) ? OneOf({ChangeKind::kDeleteColumn, ChangeKind::kDeleteVersion}) : ChangeKind::kPut;
  const std::string family = SomeFamily();
  const int64_t count = shape_.bulk_changes_max - Below(shape_.bulk_changes_max / 2);
  const int64_t first = Below(shape_.qualifiers);
  const bool named = count > shape_.qualifiers || OneIn(3);
  const bool expires = OneIn(5);
  std::vector<Change> changes;
  for (int64_t i = 0; i < count; ++i) {
    Change& change = changes.emplace_back(Change{kind, {family, Key((first + i) % shape_.qualifiers)}});
    if (named) change.timestamp = model_.now() - (i / shape_.qualifiers);
    if (kind != ChangeKind::kPut) continue;
    change.value = SomeValue();
    if (expires) change.ttl_ms = 1000;
  }
  if (OneIn(2)) std::ranges::sort(changes, {}, &Change::column);
  return changes;
}

Condition Workload::SomeCondition(const std::string& row) {
  Condition condition{SomeColumn(), static_cast<CompareOp>(Below(6)), OneIn(2) ? SomeValue() : ""};
  if (const auto newest = model_.Newest(row, condition.column); newest && OneIn(2)) condition.given = newest->value;
  return condition;
}

RowWrite Workload::SomeWrite() {
  RowWrite write{SomeRow()};
  if (OneIn(6)) write.changes = BulkChanges();
  for (int64_t count = OneOf({1, 1, 2, 6}); count > 0; --count) {
    write.changes.insert(OneIn(2) ? write.changes.begin() : write.changes.end(), SomeChange(write.row));
  }
  if (OneIn(5)) write.condition = SomeCondition(write.row);
  write.durability = OneOf({Durability::kAsync, Durability::kTableDefault, Durability::kSync});
  write.failure_ends_batch = OneIn(4);
  return write;
}

ColumnSet Workload::SomeColumns() {
  ColumnSet columns;
  for (int64_t count = OneOf({0, 0, 1, 3, 20}); count > 0; --count) {
    const Column column = SomeColumn();
    columns.Add(column.family, OneIn(count == 1 ? 3 : 20) ? std::nullopt : std::optional(column.qualifier));
  }
  return columns;
}

Selection Workload::SomeSelection() {
  Selection selection;
  selection.columns = SomeColumns();
  if (OneIn(2)) selection.time_range = SomeTimeRange();
  if (OneIn(6)) selection.family_time_ranges.emplace(SomeFamily(), SomeTimeRange());
  selection.max_versions = OneOf<int64_t>({1, 2, kUnlimited, kUnlimited});
  if (OneIn(5)) selection.family_offset = Below(shape_.qualifiers);
  if (OneIn(5)) selection.family_limit = Below(shape_.qualifiers);
  selection.cache_blocks = OneIn(2);
  return selection;
}

Get Workload::SomeGet() { return {SomeRow(), std::make_shared<Selection>(SomeSelection()), OneIn(8)}; }

Scan Workload::SomeScan() {
  Scan scan;
  scan.reversed = OneIn(2);
  const std::string start = OneIn(3) ? SomeRow() : "";
  scan.range =
      OneIn(10) ? KeyRange::OfPrefix(start) : KeyRange::OfScan(start, OneIn(3) ? SomeRow() : "", scan.reversed);
  scan.selection = SomeSelection();
  if (OneIn(2)) scan.piece_cells = Below(OneIn(2) ? 3 : shape_.qualifiers) + 1;
  if (OneIn(5)) scan.row_limit = Below(shape_.rows);
  return scan;
}

}  // namespace cellar::test
