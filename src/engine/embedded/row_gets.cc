#include "engine/embedded/row_gets.h"

#include "model/filter/filter.h"

namespace cellar::embedded {
namespace {

// A read of one page cannot pause, so a row that takes more filtering than this is read as a large one.
constexpr size_t kOnePageFilterCostMax = 256 * kKiB;

}  // namespace

RowGets::LargeRow::LargeRow(const std::shared_ptr<Store>& store, const TableName& table, const Get& get)
    : view(store, table),
      prefix(RowPrefix(view->table->cell_space, get.row)),
      reader(*view->table, *get.selection, view->now) {
  reader.cursor().Open(prefix);
  reader.Start(get.row);
}

void RowGets::Continue(Effort& effort) {
  const std::shared_ptr<const Catalog> catalog = store_->catalog();
  const Table& table = *catalog->EnabledTable(table_name_);
  for (; !gets_.empty(); gets_ = gets_.subspan(1)) {
    effort.PauseIfSpent();
    const Get& get = gets_.front();
    if (large_row_ || !TryAsOnePage(table, get, effort)) ContinueLargeRow(get, effort);
    store_->FenceRow(get.row, fence_);
  }
}

bool RowGets::TryAsOnePage(const Table& table, const Get& get, Effort& effort) {
  RowReader reader(table, *get.selection, store_->now());
  // Setting a filter up takes time in proportion to its size.
  if (get.selection->filter) effort.Spend(EstimatedBytes(*get.selection->filter));
  rocksdb::PinnableSlice tail;
  if (!store_->ReadTail(table.cell_space, get.row, get.selection->cache_blocks, effort, tail)) {
    sink_.MissingRow();
    return true;
  }
  if (HasEarlierPages(tail.ToStringView())) return false;
  if (const FilteredCells* filtered = reader.filtered()) {
    const size_t cost = filtered->EstimatedCost(get.row.size() + tail.size());
    if (cost > kOnePageFilterCostMax) return false;
    effort.Spend(cost);
  }
  reader.cursor().OpenOnlyPage(tail.ToStringView());
  reader.Start(get.row);
  Send(get, reader);
  return true;
}

void RowGets::ContinueLargeRow(const Get& get, Effort& effort) {
  if (!large_row_) large_row_ = std::make_unique<LargeRow>(store_, table_name_, get);
  {
    const std::string& prefix = large_row_->prefix;
    PageSource source(
        store_->db(),
        {prefix, KeyAfterRow(prefix), large_row_->view->snapshot, get.selection->cache_blocks, &store_->janitor()},
        effort);
    const RowReader::Turn turn(large_row_->reader, source);
    Send(get, large_row_->reader);
  }
  large_row_->view.RequireTableIntact(*store_);
  large_row_.reset();
}

void RowGets::Send(const Get& get, RowReader& reader) {
  if (!reader.in_piece() && !reader.HasCells()) {
    sink_.MissingRow();
  } else if (get.existence_only) {
    sink_.BeginRow(get.row);
    sink_.EndRow(false);
  } else {
    reader.SendPiece(get.row, kUnlimited, sink_);
  }
}

}  // namespace cellar::embedded
