#include "engine/embedded/table_scanner.h"

#include "engine/embedded/open_view.h"
#include "engine/embedded/row_reader.h"
#include "engine/embedded/turns.h"

namespace cellar::embedded {
namespace {

class TableScanner final : public Scanner {
 public:
  TableScanner(const std::shared_ptr<Store>& store, ThreadPool& pool, const TableName& table, Scan scan)
      : pool_(pool),
        scan_(std::move(scan)),
        view_(store, table),
        reader_(*view_->table, scan_.selection, view_->now),
        rows_left_(scan_.range.empty() ? 0 : scan_.row_limit) {
    const SpaceId space = view_->table->cell_space;
    pages_ = {RowPrefix(space, scan_.range.low),
              scan_.range.high.empty() ? SpacePrefix(space + 1) : RowPrefix(space, scan_.range.high), view_->snapshot,
              scan_.selection.cache_blocks};
    next_key_ = scan_.reversed ? pages_.high : pages_.low;
  }

  Task<> Fetch(int64_t count, RowSink& sink) override {
    const std::shared_ptr<Store> store = view_.store();
    const auto work = [&](Effort& effort) {
      if (count == 0 || rows_left_ == 0) return;
      PageSource source(store->db(), pages_, effort);
      const RowReader::Turn turn(reader_, source);
      for (; count > 0 && FindCells(source); --count) {
        in_row_ = reader_.SendPiece(row_, scan_.piece_cells, sink);
        if (!in_row_) --rows_left_;
      }
    };
    co_await TakeTurns(pool_, work, &sink);
    view_.RequireTableIntact(*store);
    co_await store->syncer().RequireSeen(view_->snapshot->GetSequenceNumber());
  }

 private:
  // Moves on until there is something to send. False at the end.
  bool FindCells(PageSource& source) {
    while (!in_row_ || !(reader_.in_piece() || reader_.HasCells())) {
      in_row_ = false;
      if (rows_left_ == 0) return false;
      source.effort().PauseIfSpent();
      if (scan_.reversed ? source.SeekBefore(next_key_) : source.Seek(next_key_)) {
        EnterRow(source);
      } else {
        rows_left_ = 0;
      }
    }
    return true;
  }

  void EnterRow(const PageSource& source) {
    const PageKeyView key(source.key());
    row_ = key.row();
    if (scan_.reversed) {
      next_key_.assign(key.row_prefix());
    } else {
      next_key_ = KeyAfterRow(key.row_prefix());
    }
    if (!scan_.reversed || (key.is_tail() && !HasEarlierPages(source.page()))) {
      reader_.cursor().OpenAtSource(key.row_prefix());
    } else {
      reader_.cursor().Open(key.row_prefix());
    }
    reader_.Start();
    in_row_ = true;
  }

  ThreadPool& pool_;
  Scan scan_;
  OpenView view_;
  RowReader reader_;
  PageSource::Options pages_;

  int64_t rows_left_;
  bool in_row_ = false;
  std::string row_;
  // The next row is the first after this key, or in reverse the last before it.
  std::string next_key_;
};

}  // namespace

std::unique_ptr<Scanner> OpenTableScanner(const std::shared_ptr<Store>& store, ThreadPool& pool, const TableName& table,
                                          Scan scan) {
  return std::make_unique<TableScanner>(store, pool, table, std::move(scan));
}

}  // namespace cellar::embedded
