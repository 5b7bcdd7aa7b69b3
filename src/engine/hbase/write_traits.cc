#include "engine/hbase/write_traits.h"

#include <algorithm>
#include <set>

#include "engine/hbase/cell_block.h"

namespace cellar::hbase {
namespace {

// HBase would let a delete hide the put after it, and not show the put before it to a delete of the newest version.
bool DependsOnOrder(const std::vector<Change>& changes) {
  using Key = std::pair<std::string_view, std::string_view>;
  std::set<Key> put_columns;
  std::set<Key> deleted_columns;
  std::set<std::string_view> deleted_families;
  bool deleted_row = false;
  for (const Change& change : changes) {
    const Key column(change.column.family, change.column.qualifier);
    if (!change.is_delete()) {
      if (deleted_row || deleted_families.contains(column.first) || deleted_columns.contains(column)) return true;
      put_columns.insert(column);
    } else if (!change.timestamp) {
      if (change.kind == ChangeKind::kDeleteVersion && put_columns.contains(column)) return true;
      deleted_row |= change.kind == ChangeKind::kDeleteRow;
      if (change.kind == ChangeKind::kDeleteFamily) deleted_families.insert(column.first);
      if (change.kind <= ChangeKind::kDeleteColumn) deleted_columns.insert(column);
    }
  }
  return false;
}

}  // namespace

bool Reaches(const Change& deletion, const Column& column) {
  if (deletion.kind == ChangeKind::kDeleteRow) return true;
  const bool is_of_family = deletion.kind >= ChangeKind::kDeleteFamilyVersion;
  return is_of_family ? deletion.column.family == column.family : deletion.column == column;
}

WriteTraits WriteTraits::Of(const RowWrite& write) {
  WriteTraits traits;
  traits.is_direct = !write.token && !write.decider && !write.changes.empty();
  // One that holds only while the column is empty frees nothing.
  const bool tests_value = write.condition && !write.condition->Holds(std::nullopt);
  for (const Change& change : write.changes) {
    const Column& column = change.column;
    traits.bytes +=
        kCellFrameBytes + write.row.size() + column.family.size() + column.qualifier.size() + change.value.size();
    traits.puts |= change.kind == ChangeKind::kPut;
    traits.increments |= change.kind == ChangeKind::kIncrement;
    traits.appends |= change.kind == ChangeKind::kAppend;
    traits.deletes |= change.is_delete();
    traits.deletes_row |= change.kind == ChangeKind::kDeleteRow;
    traits.names_timestamps |= change.timestamp.has_value();
    traits.has_lifetimes |= change.ttl_ms.has_value();
    traits.frees_tested_column |=
        tests_value && change.is_delete() && !change.timestamp && Reaches(change, write.condition->column);
    const Change& first = write.changes.front();
    if (change.accumulates() || first.accumulates()) {
      traits.is_direct &=
          change.kind == first.kind && change.kind != ChangeKind::kReplace && change.ttl_ms == first.ttl_ms;
    }
  }
  if (traits.puts && traits.deletes && DependsOnOrder(write.changes)) traits.is_direct = false;
  return traits;
}

}  // namespace cellar::hbase
