#pragma once

#include <memory>

#include "engine/embedded/live_cells.h"
#include "model/cell_limits.h"
#include "model/filter/filtered_cells.h"

namespace cellar::embedded {

// Sends the selected cells of rows to a sink, one row at a time. After a Pause, the same call carries on.
class RowReader {
 public:
  // Throws kFamilyNotFound.
  RowReader(const Table& table, const Selection& selection, Timestamp now, bool reversed = false);
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;

  // Open a row on this, then call Start(), which borrows the row's key.
  RowCursor& cursor() { return cursor_; }
  void Start(std::string_view row);

  // Whether the row has more cells to send.
  bool HasCells() { return PeekSelected() != nullptr; }

  // Sends the next `cells` at most, as one piece, and says whether any remain. Needs HasCells().
  bool SendPiece(std::string_view row, int64_t cells, RowSink& sink);
  [[nodiscard]] bool in_piece() const { return piece_cells_sent_ > 0; }

  [[nodiscard]] size_t place_bytes() const { return cursor_.place_bytes() + live_.place_bytes(); }

  // Null without a filter.
  [[nodiscard]] const FilteredCells* filtered() const { return filtered_.get(); }

  // Lends the reader a source for one turn.
  class Turn {
   public:
    Turn(RowReader& reader, PageSource& source) : reader_(reader) {
      reader.cursor_.Attach(source);
      reader.live_.BeginTurn(source.effort());
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      reader_.live_.EndTurn();
      reader_.cursor_.Detach();
    }

   private:
    RowReader& reader_;
  };

 private:
  const CellView* PeekSelected();
  void PopSelected();

  CellLimits limits_;
  RowCursor cursor_;
  LiveCells live_;
  std::unique_ptr<FilteredCells> filtered_;

  int64_t piece_cells_sent_ = 0;
};

}  // namespace cellar::embedded
