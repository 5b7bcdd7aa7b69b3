#include "engine/hbase/row_selector.h"

#include "engine/hbase/cell_block.h"

namespace cellar::hbase {

void RowSelector::Row::Load(std::string_view block) {
  next_ = 0;
  for (size_t families = 0; !block.empty();) {
    const CellView cell = TakeCell(block).cell;
    const bool starts_family = cells_.empty() || cell.family != cells_.back().cell.family;
    families += starts_family;
    columns_ += starts_family || cell.qualifier != cells_.back().cell.qualifier;
    cells_.push_back({cell, columns_, families});
  }
}

template <typename Predicate>
void RowSelector::Row::SkipWhile(Predicate passes_over) {
  const Numbered& from = cells_[next_++];
  while (next_ < cells_.size() && cells_[next_].family_number == from.family_number &&
         passes_over(from, cells_[next_])) {
    ++next_;
  }
}

void RowSelector::Row::SkipColumn() {
  SkipWhile([](const Numbered& from, const Numbered& next) { return next.column_number == from.column_number; });
}

void RowSelector::Row::SkipFamily() {
  SkipWhile([](const Numbered& /*from*/, const Numbered& /*next*/) { return true; });
}

void RowSelector::Row::SkipTo(std::string_view qualifier) {
  SkipWhile([qualifier](const Numbered& /*from*/, const Numbered& next) { return next.cell.qualifier < qualifier; });
}

RowSelector::RowSelector(const Selection& selection, bool reversed) : limits_(selection) {
  if (selection.filter) filtered_.emplace(*selection.filter, row_, reversed, selection.filter_seeks);
}

std::string RowSelector::Select(std::string_view candidates) {
  std::string selected;
  if (candidates.empty()) return selected;
  const std::string_view key = FirstRowOf(candidates);
  row_.Load(candidates);
  limits_.BeginRow();
  const auto copy = [&](auto& cells) {
    for (; const CellView* cell = limits_.Peek(cells, row_); limits_.Pop(cells)) {
      AppendCell(selected, key, *cell, CellType::kPut, cell->ttl_ms);
    }
  };
  if (filtered_) {
    filtered_->BeginRow(key);
    copy(*filtered_);
  } else {
    copy(row_);
  }
  row_.Clear();
  return selected;
}

}  // namespace cellar::hbase
