#include "engine/hbase/direct_write.h"

#include <map>
#include <ranges>

#include "base/bytes.h"
#include "engine/hbase/mutations.h"

namespace cellar::hbase {
namespace {

// HBase would apply only the last for each column.
std::vector<Change> TotalsOf(const WriteGroup& group) {
  std::map<Column, Change> totals;
  for (const PendingWrite* member : group.members) {
    for (const Change& change : member->write.changes) {
      const auto [entry, is_first] = totals.try_emplace(change.column, change);
      if (is_first) continue;
      std::string& total = entry->second.value;
      total = change.kind == ChangeKind::kAppend ? std::move(total) + change.value
                                                 : Incremented(change.column, total, change.value);
    }
  }
  std::vector<Change> changes;
  changes.reserve(totals.size());
  for (auto& [column, total] : totals) changes.push_back(std::move(total));
  return changes;
}

// Each increment's answer is the final value, less the amounts that came after it.
void ShareOut(std::string_view accumulated, const WriteGroup& group) {
  std::map<Column, Cell> cells;
  while (!accumulated.empty()) {
    const CellView cell = TakeCell(accumulated).cell;
    const Column column{std::string(cell.family), std::string(cell.qualifier)};
    cells[column] = {column, cell.timestamp, std::string(cell.value)};
  }
  for (PendingWrite* member : std::views::reverse(group.members)) {
    std::map<Column, Cell> own;
    for (const Change& change : member->write.changes) {
      const auto cell = cells.find(change.column);
      if (cell == cells.end()) throw Error(Code::kOutcomeUnknown, "HBase applied the write, but returned no result");
      own.insert(*cell);
      if (change.kind != ChangeKind::kIncrement) continue;
      cell->second.value =
          Incremented(change.column, cell->second.value, BigEndian(-ReadBigEndian<uint64_t>(change.value)));
    }
    if (!member->write.returns_cells) continue;
    for (auto& [column, cell] : own) member->result.cells.push_back(std::move(cell));
  }
}

}  // namespace

bool FoldsDirectly(const PendingWrite& first, const PendingWrite& second) {
  const auto folds = [](const PendingWrite& each) {
    const WriteTraits& traits = each.traits;
    return traits.is_direct && !each.write.condition && !traits.deletes && !traits.appends &&
           !(traits.increments && traits.has_lifetimes);
  };
  return folds(first) && folds(second) && first.traits.increments == second.traits.increments;
}

Task<> SendDirectly(const WriteGroup& group) {
  const PendingWrite& first = *group.members.front();
  const bool returns_cells =
      first.traits.accumulates() &&
      std::ranges::any_of(group.members, [](const PendingWrite* member) { return member->write.returns_cells; });
  Action action{group.row()};
  if (first.traits.accumulates()) {
    AddAccumulation(action, TotalsOf(group), group.durability(), returns_cells);
  } else {
    action.cells.reserve(first.traits.bytes);
    Mutations mutations(action, group.table);
    for (const PendingWrite* member : group.members) {
      for (const Change& change : member->write.changes) mutations.Add(change);
    }
    mutations.Finish(group.durability());
  }
  if (first.write.condition) SetCondition(action, *first.write.condition);
  co_await group.cluster.Perform(group.table, action, group.deadline());
  for (PendingWrite* member : group.members) member->result.applied = action.applied;
  if (action.applied && returns_cells) ShareOut(action.accumulated.block, group);
}

}  // namespace cellar::hbase
