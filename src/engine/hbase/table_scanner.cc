#include "engine/hbase/table_scanner.h"

#include <algorithm>

#include "engine/hbase/read_plan.h"
#include "engine/hbase/region_scan.h"
#include "engine/hbase/row_selector.h"
#include "engine/hbase/token_family.h"
#include "model/filter/rows_to_visit.h"

namespace cellar::hbase {
namespace {

// A client that takes a few rows at a time is read ahead of, by more each time, up to this.
constexpr int64_t kReadAheadRowsMax = 1024;

class TableScanner final : public Scanner {
 public:
  TableScanner(Cluster& cluster, Budget& read_ahead, TableName table, Scan scan)
      : cluster_(cluster),
        table_(std::move(table)),
        scan_(std::move(scan)),
        plan_(table_, scan_.selection, FilterSplit::Read::kScan),
        rows_left_(std::min(scan_.row_limit, plan_.row_limit())),
        memory_(read_ahead) {
    if (plan_.selects_here()) selector_.emplace(scan_.selection, scan_.reversed);
  }

  ~TableScanner() override {
    if (source_) cluster_.loop().Post([source = source_.release()] { delete source; });
  }

  Task<> Fetch(int64_t count, RowSink& sink) override {
    if (lost_row_) throw Error(Code::kUnavailable, "the gateway had no memory to keep an idle scanner within a row");
    memory_.Release();
    count_left_ = count;
    if (!source_) co_await ReadPage();
    bool done = false;
    const std::function<void()> deliver = [&] { done = Deliver(sink); };
    while (true) {
      if (selector_) {
        co_await cluster_.pool().Run(deliver);
      } else {
        deliver();
      }
      if (done) break;
      RequireWanted(sink);
      co_await ReadPage();
    }
    co_await KeepWithinBudget();
  }

 private:
  Task<> ReadPage() {
    page_ = {};
    page_ = co_await RunOn(cluster_.loop(), NextPage());
    page_bytes_ = page_.cells.block.size();
  }

  // On the loop's thread.
  Task<RegionScan::Page> NextPage() {
    if (!source_) Open();
    const int64_t ahead = std::exchange(read_ahead_rows_, std::min(4 * read_ahead_rows_, kReadAheadRowsMax));
    int64_t rows = std::max(count_left_, ahead);
    const bool are_last = !selector_ && rows >= rows_left_;
    if (are_last) rows = std::max<int64_t>(rows_left_, 1);
    return source_->Next(rows, are_last, cluster_.NewDeadline());
  }

  void Open() {
    const TablePointer table = cluster_.Table(table_);
    pb::Scan message;
    plan_.Fill(message, table->takes_tokens);
    if (scan_.reversed) message.set_reversed(true);
    KeySet rows({scan_.range});
    if (scan_.selection.filter) rows = rows.Intersection(RowsToVisit(*scan_.selection.filter, scan_.reversed));
    const std::optional<size_t> whole = selector_ ? std::optional(cluster_.options().held_row_bytes_max) : std::nullopt;
    source_ = std::make_unique<RegionScan>(cluster_, table, std::move(message), rows.ranges(), whole);
  }

  // Those to send next. With a selector they are of one row, which it judges only when that is due.
  std::string_view& Unsent() { return selector_ ? unsent_selected_ : page_.cells.block; }

  // False at the end of the page.
  bool FindCells() {
    while (selector_ && unsent_selected_.empty()) {
      if (selector_->finished()) page_ = {.ends_scan = true};
      if (page_.cells.block.empty()) break;
      selected_ = selector_->Select(TakeRow(page_.cells.block));
      unsent_selected_ = selected_;
    }
    std::string_view& cells = Unsent();
    for (std::string_view rest = cells; !rest.empty() && TakeCell(rest).cell.family == kTokenFamily;) cells = rest;
    return !cells.empty();
  }

  // True when the fetch is done, and false when it needs another page.
  bool Deliver(RowSink& sink) {
    while (piece_cells_ || (count_left_ > 0 && rows_left_ > 0 && !sink.is_full)) {
      if (!piece_cells_) {
        if (!FindCells()) return page_.ends_scan;
        row_ = FirstRowOf(Unsent());
        sink.BeginRow(row_);
        piece_cells_ = 0;
        in_row_ = true;
      }
      const bool more = SendCells(sink);
      if (!more && Unsent().empty() && !selector_ && !page_.ends_row) return false;
      sink.EndRow(more);
      piece_cells_.reset();
      in_row_ = more;
      --count_left_;
      if (!more) --rows_left_;
    }
    return true;
  }

  // Whether the row has another cell on this page.
  bool SendCells(RowSink& sink) {
    std::string_view& cells = Unsent();
    for (std::string_view rest = cells; !rest.empty(); cells = rest) {
      const RowCell next = TakeCell(rest);
      if (next.row != row_) break;
      if (next.cell.family == kTokenFamily) continue;
      if (*piece_cells_ == scan_.piece_cells || sink.is_full) return true;
      sink.AddCell(next.cell);
      ++*piece_cells_;
    }
    return false;
  }

  Task<> KeepWithinBudget() {
    if (rows_left_ == 0) page_ = {.ends_scan = true};
    if (page_.cells.block.empty()) page_.cells = {};
    if (!in_row_) std::string().swap(selected_);
    const size_t bytes = (page_.cells.owner ? page_bytes_ : 0) + selected_.size() + source_->held_bytes();
    if (memory_.TryGrowTo(bytes)) co_return;
    lost_row_ = in_row_;
    std::optional<std::string> next_row;
    if (!page_.cells.block.empty()) next_row = FirstRowOf(page_.cells.block);
    page_ = {.ends_scan = page_.ends_scan && !next_row};
    std::string().swap(selected_);
    read_ahead_rows_ = 1;
    co_await RunOn(cluster_.loop(), Rewind(next_row));
  }

  Task<> Rewind(const std::optional<std::string>& row) {
    source_->RewindTo(row);
    co_return;
  }

  Cluster& cluster_;
  TableName table_;
  Scan scan_;
  ReadPlan plan_;
  std::optional<RowSelector> selector_;
  std::unique_ptr<RegionScan> source_;
  int64_t rows_left_;
  int64_t read_ahead_rows_ = 1;

  RegionScan::Page page_;
  size_t page_bytes_ = 0;
  std::string selected_;
  std::string_view unsent_selected_;
  Lease memory_;

  int64_t count_left_ = 0;
  std::string row_;
  bool in_row_ = false;
  bool lost_row_ = false;
  // Set between BeginRow() and EndRow().
  std::optional<int64_t> piece_cells_;
};

}  // namespace

std::unique_ptr<Scanner> OpenTableScanner(Cluster& cluster, Budget& read_ahead, const TableName& table, Scan scan) {
  return std::make_unique<TableScanner>(cluster, read_ahead, table, std::move(scan));
}

}  // namespace cellar::hbase
