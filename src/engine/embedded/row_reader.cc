#include "engine/embedded/row_reader.h"

namespace cellar::embedded {

RowReader::RowReader(const Table& table, const Selection& selection, Timestamp now, bool reversed)
    : limits_(selection), live_(table, selection, cursor_, now) {
  if (selection.filter) {
    filtered_ = std::make_unique<FilteredCells>(*selection.filter, live_, reversed, selection.filter_seeks);
  }
}

void RowReader::Start(std::string_view row) {
  live_.Start();
  if (filtered_) filtered_->BeginRow(row);
  limits_.BeginRow();
}

const CellView* RowReader::PeekSelected() {
  return filtered_ ? limits_.Peek(*filtered_, live_) : limits_.Peek(live_, live_);
}

void RowReader::PopSelected() { filtered_ ? limits_.Pop(*filtered_) : limits_.Pop(live_); }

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
