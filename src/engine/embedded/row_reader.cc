#include "engine/embedded/row_reader.h"

namespace cellar::embedded {

void RowReader::Start() {
  live_.Start();
  family_number_ = 0;
  family_cells_ = 0;
}

const CellView* RowReader::PeekSelected() {
  while (const CellView* cell = live_.Peek()) {
    if (std::exchange(column_number_, live_.column_number()) != live_.column_number()) column_versions_ = 0;
    if (std::exchange(family_number_, live_.family_number()) != live_.family_number()) family_cells_ = 0;
    if (family_cells_ < selection_.family_offset) {
      PopSelected();
    } else if (family_cells_ - selection_.family_offset >= selection_.family_limit) {
      live_.SkipFamily();
    } else {
      return cell;
    }
  }
  return nullptr;
}

void RowReader::PopSelected() {
  ++family_cells_;
  if (++column_versions_ == selection_.max_versions) {
    live_.SkipColumn();
  } else {
    live_.Pop();
  }
}

bool RowReader::SendPiece(std::string_view row, int64_t cells, RowSink& sink) {
  const CellView* cell = PeekSelected();
  if (!in_piece()) sink.BeginRow(row);
  for (; cell && piece_cells_sent_ < cells; cell = PeekSelected()) {
    sink.AddCell(*cell);
    ++piece_cells_sent_;
    PopSelected();
  }
  piece_cells_sent_ = 0;
  sink.EndRow(cell != nullptr);
  return cell != nullptr;
}

}  // namespace cellar::embedded
