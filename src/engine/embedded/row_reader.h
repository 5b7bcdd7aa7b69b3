#pragma once

#include "engine/embedded/live_cells.h"

namespace cellar::embedded {

// Sends the selected cells of rows to a sink, one row at a time. After a Pause, the same call carries on.
class RowReader {
 public:
  // Throws kFamilyNotFound.
  RowReader(const Table& table, const Selection& selection, Timestamp now)
      : selection_(selection), live_(table, selection, cursor_, now) {}
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;

  // Open a row on this, then call Start().
  RowCursor& cursor() { return cursor_; }
  void Start();

  // Whether the row has more cells to send.
  bool HasCells() { return PeekSelected() != nullptr; }

  // Sends the next `cells` at most, as one piece, and says whether any remain. Needs HasCells().
  bool SendPiece(std::string_view row, int64_t cells, RowSink& sink);
  [[nodiscard]] bool in_piece() const { return piece_cells_sent_ > 0; }

  // Lends the reader a source for one turn.
  class Turn {
   public:
    Turn(RowReader& reader, PageSource& source) : reader_(reader) { reader.cursor_.Attach(source); }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      reader_.live_.ForgetCell();
      reader_.cursor_.Detach();
    }

   private:
    RowReader& reader_;
  };

 private:
  const CellView* PeekSelected();
  void PopSelected();

  const Selection& selection_;
  RowCursor cursor_;
  LiveCells live_;

  int64_t column_number_ = 0;
  int64_t column_versions_ = 0;
  size_t family_number_ = 0;
  int64_t family_cells_ = 0;
  int64_t piece_cells_sent_ = 0;
};

}  // namespace cellar::embedded
