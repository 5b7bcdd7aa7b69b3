#include "engine/embedded/live_cells.h"

namespace cellar::embedded {

LiveCells::LiveCells(const Table& table, const Selection& selection, RowCursor& cursor, Timestamp now)
    : cursor_(cursor), now_(now) {
  const auto want = [&](const Family& family, const ColumnSet::Qualifiers* qualifiers) {
    const auto own = selection.family_time_ranges.find(family.name);
    wanted_.push_back(
        {&family, qualifiers, own == selection.family_time_ranges.end() ? selection.time_range : own->second});
  };
  for (const auto& [name, qualifiers] : selection.columns.families()) {
    want(table.FamilyNamed(name), qualifiers.empty() ? nullptr : &qualifiers);
  }
  if (wanted_.empty()) {
    for (const Family& family : table.families) want(family, nullptr);
  }
}

void LiveCells::Start() {
  family_number_ = 0;
  has_cell_ = false;
  column_.Reset();
  EnterFamily();
}

void LiveCells::EnterFamily() {
  const FamilyId id = wanted().family->id;
  // A family added later can sort earlier by name.
  if (family_number_ > 0 && id < wanted_[family_number_ - 1].family->id) cursor_.Rewind();
  cursor_.SkipTo(wanted().qualifiers ? Position::ColumnStart(id, *wanted().qualifiers->begin())
                                     : Position::FamilyStart(id));
}

const CellView* LiveCells::Find() {
  while (family_number_ < wanted_.size()) {
    const Family& family = *wanted().family;
    const StoredCell* cell = cursor_.Peek();
    if (!cell || cell->family != family.id) {
      SkipFamily();
      continue;
    }
    if (column_.Enters(*cell) && !EnterColumn(*cell)) continue;
    const TimeRange& range = wanted().time_range;
    const Fate fate = Judge(family.retention, *cell, newer_versions_, now_);
    if (fate == Fate::kDeadWithAllOlder || cell->timestamp < range.min) {
      SkipColumn();
    } else if (fate == Fate::kDead) {
      cursor_.Pop();
    } else if (cell->timestamp >= range.max && !CountsVersions(family.retention, newer_versions_)) {
      cursor_.SkipTo({family.id, column_.qualifier(), range.max - 1});
    } else if (cell->timestamp >= range.max || cell->deleted_at < range.max) {
      Pop();
    } else {
      cell_ = {family.name, cell->qualifier, cell->timestamp, cell->value};
      if (cell->ttl_ms != kNoTtl) cell_.ttl_ms = cell->ttl_ms;
      has_cell_ = true;
      return &cell_;
    }
  }
  return nullptr;
}

bool LiveCells::EnterColumn(const StoredCell& cell) {
  ++column_number_;
  newer_versions_ = 0;
  const ColumnSet::Qualifiers* qualifiers = wanted().qualifiers;
  if (!qualifiers) return true;
  const auto next = qualifiers->lower_bound(cell.qualifier);
  if (next != qualifiers->end() && *next == cell.qualifier) return true;
  SkipToQualifier(next);
  return false;
}

void LiveCells::SkipToQualifier(ColumnSet::Qualifiers::const_iterator qualifier) {
  if (qualifier == wanted().qualifiers->end()) {
    SkipFamily();
  } else {
    cursor_.SkipTo(Position::ColumnStart(wanted().family->id, *qualifier));
  }
}

void LiveCells::Pop() {
  if (++newer_versions_ == wanted().family->retention.max_versions) {
    SkipColumn();
    return;
  }
  has_cell_ = false;
  cursor_.Pop();
}

void LiveCells::SkipColumn() {
  has_cell_ = false;
  if (wanted().qualifiers) {
    SkipToQualifier(wanted().qualifiers->upper_bound(column_.qualifier()));
  } else {
    cursor_.Pop();
    cursor_.SkipTo(Position::ColumnEnd(wanted().family->id, column_.qualifier()));
  }
}

void LiveCells::SkipFamily() {
  has_cell_ = false;
  if (++family_number_ < wanted_.size()) EnterFamily();
}

void LiveCells::SkipTo(std::string_view qualifier) {
  has_cell_ = false;
  if (wanted().qualifiers) {
    SkipToQualifier(wanted().qualifiers->lower_bound(qualifier));
  } else {
    cursor_.SkipTo(Position::ColumnStart(wanted().family->id, qualifier));
  }
}

void LiveCells::Rewind() {
  cursor_.Rewind();
  Start();
}

void LiveCells::Charge(size_t bytes) {
  if (!effort_) return;
  // Reading one large cell can use up a turn, so each turn on the pool must be let take a step.
  if (std::exchange(charged_in_turn_, true)) effort_->PauseIfSpent();
  effort_->Spend(bytes);
  effort_->PauseIfSpentAndQuick();
}

void LiveCells::BeginTurn(Effort& effort) {
  effort_ = &effort;
  charged_in_turn_ = false;
}

void LiveCells::EndTurn() {
  effort_ = nullptr;
  has_cell_ = false;
}

}  // namespace cellar::embedded
