#include "engine/embedded/table_scanner.h"

#include "engine/embedded/open_view.h"
#include "engine/embedded/row_reader.h"
#include "engine/embedded/turns.h"
#include "engine/measured_scanner.h"
#include "model/filter/rows_to_visit.h"

namespace cellar::embedded {
namespace {

KeySet RowsOf(const Scan& scan) {
  KeySet rows({scan.range});
  const Selection& selection = scan.selection;
  if (!selection.filter || !selection.filter_seeks) return rows;
  return rows.Intersection(RowsToVisit(*selection.filter, scan.reversed));
}

class TableScanner final : public MeasuredScanner {
 public:
  TableScanner(const std::shared_ptr<Store>& store, ThreadPool& pool, const TableName& table, Scan scan)
      : pool_(pool),
        scan_(std::move(scan)),
        view_(store, table),
        reader_(*view_->table, scan_.selection, view_->now, scan_.reversed),
        rows_(RowsOf(scan_)) {
    if (rows_.ranges().empty()) return;
    rows_left_ = scan_.row_limit;
    pages_ = {LowKey(rows_.ranges().front()), HighKey(rows_.ranges().back()), view_->snapshot,
              scan_.selection.cache_blocks, &store->janitor()};
    next_key_ = scan_.reversed ? pages_.high : pages_.low;
  }

  Task<> Fetch(int64_t count, RowSink& sink) override {
    const std::shared_ptr<Store> store = view_.store();
    const auto work = [&](Effort& effort) {
      if (count == 0 || rows_left_ == 0) return;
      PageSource source(store->db(), pages_, effort);
      const RowReader::Turn turn(reader_, source);
      for (; count > 0 && (!sink.is_full || reader_.in_piece()) && FindCells(source); --count) {
        in_row_ = reader_.SendPiece(row_, scan_.piece_cells, sink);
        if (!in_row_) --rows_left_;
      }
    };
    co_await TakeTurns(pool_, work, &sink);
    view_.RequireTableIntact(*store);
    co_await store->syncer().RequireSeen(view_->snapshot->GetSequenceNumber());
  }

  [[nodiscard]] size_t place_bytes() const override {
    return row_.capacity() + next_key_.capacity() + reader_.place_bytes();
  }

 private:
  // Moves on until there is something to send. False at the end.
  bool FindCells(PageSource& source) {
    while (!in_row_ || !(reader_.in_piece() || reader_.HasCells())) {
      in_row_ = false;
      reader_.cursor().Close();
      if (reader_.filtered() && reader_.filtered()->finished()) rows_left_ = 0;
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
    if (rows_.ranges().size() > 1 && JumpToNextRange()) return;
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
    reader_.Start(row_);
    in_row_ = true;
  }

  // Does nothing, and returns false, if the row is one to read.
  bool JumpToNextRange() {
    // The source keeps between the first range and the last, so there is one.
    const KeyRange& range = *rows_.Find(row_, scan_.reversed);
    if (Contains(range, row_)) return false;
    next_key_ = scan_.reversed ? HighKey(range) : LowKey(range);
    return true;
  }

  [[nodiscard]] std::string LowKey(const KeyRange& range) const {
    return RowPrefix(view_->table->cell_space, range.low);
  }

  [[nodiscard]] std::string HighKey(const KeyRange& range) const {
    const SpaceId space = view_->table->cell_space;
    return range.high.empty() ? SpacePrefix(space + 1) : RowPrefix(space, range.high);
  }

  ThreadPool& pool_;
  Scan scan_;
  OpenView view_;
  RowReader reader_;
  KeySet rows_;
  PageSource::Options pages_;

  int64_t rows_left_ = 0;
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
