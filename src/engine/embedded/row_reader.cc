#include "engine/embedded/row_reader.h"

namespace cellar::embedded {

RowReader::RowReader(const Table& table, const Selection& selection, Timestamp now, bool reversed)
    : selection_(selection), live_(table, selection, cursor_, now) {
  if (selection.filter) {
    filtered_ = std::make_unique<FilteredCells>(*selection.filter, live_, reversed, selection.filter_seeks);
  }
}

void RowReader::Start(std::string_view row) {
  live_.Start();
  if (filtered_) filtered_->BeginRow(row);
  family_number_ = 0;
  family_cells_ = 0;
}

template <typename Cells>
const CellView* RowReader::PeekSelected(Cells& cells) {
  while (const CellView* cell = cells.Peek()) {
    if (std::exchange(column_number_, live_.column_number()) != live_.column_number()) column_versions_ = 0;
    if (std::exchange(family_number_, live_.family_number()) != live_.family_number()) family_cells_ = 0;
    if (column_versions_ == selection_.max_versions) {
      // The filter had to see the rest of the column.
      cells.SkipColumn();
    } else if (family_cells_ < selection_.family_offset) {
      PopSelected(cells);
    } else if (family_cells_ - selection_.family_offset >= selection_.family_limit) {
      cells.SkipFamily();
    } else {
      return cell;
    }
  }
  return nullptr;
}

template <typename Cells>
void RowReader::PopSelected(Cells& cells) {
  ++family_cells_;
  if (++column_versions_ == selection_.max_versions) {
    cells.SkipColumn();
  } else {
    cells.Pop();
  }
}

const CellView* RowReader::PeekSelected() { return filtered_ ? PeekSelected(*filtered_) : PeekSelected(live_); }
void RowReader::PopSelected() { filtered_ ? PopSelected(*filtered_) : PopSelected(live_); }

bool RowReader::SendPiece(std::string_view row, int64_t cells, RowSink& sink) {
  const CellView* cell = PeekSelected();
  if (!in_piece()) sink.BeginRow(row);
  for (; cell && piece_cells_sent_ < cells && !sink.is_full; cell = PeekSelected()) {
    sink.AddCell(*cell);
    ++piece_cells_sent_;
    PopSelected();
  }
  piece_cells_sent_ = 0;
  sink.EndRow(cell != nullptr);
  return cell != nullptr;
}

}  // namespace cellar::embedded
