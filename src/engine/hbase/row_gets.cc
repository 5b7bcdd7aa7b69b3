#include "engine/hbase/row_gets.h"

#include <algorithm>

#include "engine/hbase/read_plan.h"
#include "engine/hbase/row_selector.h"
#include "engine/hbase/table_scanner.h"
#include "engine/hbase/token_family.h"

namespace cellar::hbase {
namespace {

// The reply to a get cannot come in parts, so a row with this many cells in a family, or bytes, is scanned instead.
constexpr uint32_t kWideFamilyCells = 16384;
constexpr size_t kWideRowBytes = 12 * kMiB;
// What one call asks for at a time.
constexpr size_t kWindowRowsMax = 1024;
constexpr size_t kWindowBytes = 4 * kMiB;
constexpr size_t kWindowHeldBytesMax = 4 * kWindowBytes;

struct Fetched {
  Action action{};
  bool selects_here = false;
  bool is_wide = false;
  // There was no room for it, so it is left for the next window.
  bool is_dropped = false;
};

// Rows that are asked for together.
struct Window {
  std::vector<Fetched> rows;
  Deadline deadline;
  size_t received_bytes = 0;
};

Task<> Fetch(Cluster& cluster, KnownTable& table, Fetched& fetched, Window& window) {
  try {
    co_await cluster.Perform(table, fetched.action, window.deadline);
  } catch (const Error& error) {
    if (error.code() != Code::kTooLarge) throw;
    fetched.is_wide = true;
    table.row_bytes = kWideRowBytes;
    co_return;
  }
  std::string_view cells = fetched.action.found->block;
  // It rises at once and falls slowly, so that a few large rows among many small ones are allowed for.
  table.row_bytes = std::max(cells.size(), table.row_bytes - (table.row_bytes / 8));
  window.received_bytes += cells.size();
  if (window.received_bytes > kWindowHeldBytesMax && &fetched != &window.rows.front()) {
    fetched.action.found.reset();
    fetched.is_dropped = true;
    co_return;
  }
  if (cells.size() < kWideFamilyCells * kCellFrameBytes) co_return;
  std::string_view family;
  for (size_t count = 0; !cells.empty() && !fetched.is_wide;) {
    const CellView cell = TakeCell(cells).cell;
    count = std::exchange(family, cell.family) == cell.family ? count + 1 : 1;
    fetched.is_wide = count == kWideFamilyCells;
    table.takes_tokens |= cell.family == kTokenFamily;
  }
}

// On the loop's thread. It reads as many of the first rows as it can afford to hold.
Task<std::vector<Fetched>> FetchSome(Cluster& cluster, const TableName& name, std::span<const Get> gets) {
  const TablePointer table = cluster.Table(name);
  Window window{{}, cluster.NewDeadline()};
  std::vector<Fetched>& rows = window.rows;
  rows.reserve(std::min(gets.size(), kWindowRowsMax));
  std::string selection;
  for (size_t bytes = 0; const Get& get : gets.first(std::min(gets.size(), kWindowRowsMax))) {
    if (bytes > kWindowBytes) break;
    Fetched& row = rows.emplace_back();
    const Get* const previous = rows.size() > 1 ? &get - 1 : nullptr;
    if (previous && previous->selection == get.selection && previous->existence_only == get.existence_only) {
      row.selects_here = rows[rows.size() - 2].selects_here;
    } else {
      const ReadPlan plan(name, *get.selection, FilterSplit::Read::kGet);
      row.selects_here = plan.selects_here();
      const bool needs_cells = !get.existence_only || row.selects_here;
      pb::Get message;
      plan.Fill(message, table->takes_tokens || !needs_cells);
      if (!needs_cells) message.set_existence_only(true);
      if (!message.has_family_limit() || message.family_limit() > kWideFamilyCells)
        message.set_family_limit(kWideFamilyCells);
      selection = message.SerializeAsString();
    }
    pb::Get key;
    key.set_row(get.row);
    row.action.row = get.row;
    row.action.get = key.SerializeAsString() + selection;
    row.action.expected_reply_bytes = table->row_bytes;
    row.action.reply_bytes_max = kWideRowBytes;
    bytes += row.action.get.size() + table->row_bytes;
  }
  TaskGroup group;
  for (Fetched& row : rows) group.Start(Fetch(cluster, *table, row, window));
  co_await group.Join();
  if (window.received_bytes > kWindowHeldBytesMax) {
    table->row_bytes = std::max(table->row_bytes, window.received_bytes / rows.size());
    rows.erase(std::ranges::find_if(rows, &Fetched::is_dropped), rows.end());
  }
  const Deadline deadline = window.deadline;
  // Even a read of no rows fails on a missing table.
  if (gets.empty()) co_await Persist(cluster.loop(), deadline, [&] { return cluster.Locate(*table, {}, deadline); });
  co_return std::move(rows);
}

void Send(const Get& get, std::string_view cells, bool exists, RowSink& sink) {
  bool begun = false;
  while (!cells.empty()) {
    const CellView cell = TakeCell(cells).cell;
    if (cell.family == kTokenFamily) continue;
    exists = true;
    if (get.existence_only) break;
    if (!std::exchange(begun, true)) sink.BeginRow(get.row);
    sink.AddCell(cell);
  }
  if (!exists) return sink.MissingRow();
  if (!begun) sink.BeginRow(get.row);
  sink.EndRow(false);
}

// Shows a scan of one row to a sink as the get that it stands for.
class GetSink final : public RowSink {
 public:
  GetSink(RowSink& sink, bool existence_only) : sink_(sink), existence_only_(existence_only) {
    is_abandoned = sink.is_abandoned;
  }

  void BeginRow(std::string_view key) override {
    found = true;
    is_full = existence_only_;
    sink_.BeginRow(key);
  }
  void AddCell(const CellView& cell) override { sink_.AddCell(cell); }
  void EndRow(bool /*more*/) override { sink_.EndRow(false); }

  bool found = false;

 private:
  RowSink& sink_;
  bool existence_only_;
};

Task<> ScanRow(Cluster& cluster, const TableName& table, const Get& get, RowSink& sink) {
  Budget no_read_ahead(0);
  Scan scan{.range = {get.row, get.row + '\0'}, .selection = *get.selection, .row_limit = 1};
  const std::unique_ptr<Scanner> scanner = OpenTableScanner(cluster, no_read_ahead, table, std::move(scan));
  GetSink row(sink, get.existence_only);
  co_await scanner->Fetch(1, row);
  if (!row.found) sink.MissingRow();
}

}  // namespace

Task<> ReadRows(Cluster& cluster, const TableName& table, std::span<const Get> gets, RowSink& sink) {
  do {
    std::vector<Fetched> rows = co_await RunOn(cluster.loop(), FetchSome(cluster, table, gets));
    for (Fetched& row : rows) {
      const Get& get = gets.front();
      gets = gets.subspan(1);
      const Cells cells = std::move(row.action.found).value_or(Cells());
      if (row.is_wide) {
        co_await ScanRow(cluster, table, get, sink);
      } else if (row.selects_here && !cells.block.empty()) {
        co_await cluster.pool().Run(
            [&] { Send(get, RowSelector(*get.selection, false).Select(cells.block), false, sink); });
      } else {
        Send(get, cells.block, row.action.exists, sink);
      }
    }
    if (!gets.empty()) RequireWanted(sink);
  } while (!gets.empty());
}

}  // namespace cellar::hbase
