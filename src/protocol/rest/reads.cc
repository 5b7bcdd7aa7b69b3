// The reads that keep no state between requests.

#include <algorithm>

#include "base/bytes.h"
#include "base/yield.h"
#include "model/filter/filter.h"
#include "net/http_body.h"
#include "protocol/rest/call.h"
#include "protocol/rest/cell_encoder.h"
#include "protocol/rest/handlers.h"

namespace cellar::rest {
namespace {

// A streamed reply is sent about this much at a time.
constexpr size_t kPartBytes = 256 * kKiB;

// Encodes at most `count` rows or pieces of rows. Nothing is sent before the first part is full, so most failures
// still get their status.
Task<> Stream(const Call& call, Scan scan, int64_t count, CellEncoder& cells) {
  const TableName table = call.table();
  // A slow reader keeps the filter for long, so it counts with the buffers of replies. If they have no room it counts
  // as part of the request, and the reply is spooled.
  const size_t filter_bytes = scan.selection.filter ? EstimatedBytes(*scan.selection.filter) : 0;
  Lease filter_memory(call.connection.resources().spools.memory);
  const bool streams = call.may_stream && (filter_bytes == 0 || filter_memory.TryGrowTo(filter_bytes));
  if (!streams && filter_bytes != 0) co_await call.memory.WaitFor(call.memory.bytes() + filter_bytes);
  const std::unique_ptr<Scanner> scanner = co_await call.services.tables.OpenScanner(table, std::move(scan));
  for (bool more = true; more;) {
    if (streams) cells.StopAtBytes(call.response.body.size() + kPartBytes);
    co_await scanner->Fetch(count - cells.rows(), cells);
    more = cells.is_full && cells.rows() < count;
    if (more) more = co_await call.response.SendPart();
  }
}

void FinishOrNotFound(const Call& call, CellEncoder& cells) {
  if (cells.rows() == 0) {
    call.response.SetText(404, "no cells were found");
  } else {
    cells.Finish();
  }
}

Scan ScanOf(KeyRange range, Selection selection) { return {std::move(range), false, std::move(selection)}; }

KeyRange Intersection(const KeyRange& left, const KeyRange& right) {
  const bool is_open = left.high.empty() || right.high.empty();
  return {std::max(left.low, right.low), is_open ? left.high + right.high : std::min(left.high, right.high)};
}

Scan StatelessScanOf(const Call& call) {
  Scan scan;
  scan.reversed = call.Flag("reversed", false);
  const std::string_view glob = call.path[1];
  const auto bytes_of = [encoding = call.key_encoding()](std::string_view what, std::string text) {
    return encoding == KeyEncoding::kBase64 ? ParseUrlBase64(what, std::move(text)) : text;
  };
  const auto bound = [&](std::string_view name) { return bytes_of(name, call.target.Parameter(name).value_or("")); };
  scan.range =
      Intersection(KeyRange::OfPrefix(bytes_of("the prefix", net::PercentDecode(glob.substr(0, glob.size() - 1)))),
                   KeyRange::OfScan(bound("startrow"), bound("endrow"), scan.reversed));
  scan.piece_cells = LimitIfPositive(call.Number("batchsize", 0));
  Selection& selection = scan.selection;
  for (const std::string& column : call.target.Parameters("column")) {
    if (!column.empty()) AddColumn(selection.columns, bytes_of("a column", column));
  }
  selection.time_range = {call.Number("starttime", 0), call.Number("endtime", kEndOfTime)};
  selection.max_versions = call.Number("maxversions", 1);
  selection.cache_blocks = call.Flag("cacheblocks", true);
  selection.filter = call.FilterParameter();
  return scan;
}

// Reads the rows of a multiget in order, with one call for each run of plain keys.
class MultiReader {
 public:
  MultiReader(const Call& call, KeyEncoding encoding, RowSink& sink)
      : tables_(call.services.tables), table_(call.table()), items_max_(call.body.items_max), sink_(sink) {
    if (call.path.size() > 2) columns_ = ParseColumns(call.path[2], encoding);
    for (const std::string& column : columns_) AddColumn(shared_->columns, column);
    shared_->max_versions = call.Number("v", 1);
    shared_->filter = call.FilterParameter();
  }

  Task<> Read(RowPath& row) {
    if (!row.range && row.columns.empty() && !row.end_time) {
      gets_.push_back({std::move(row.key), shared_});
      co_return;
    }
    co_await Flush();
    co_await Yield();
    // The engine asks only during a long read, and each of these may be short.
    if (sink_.is_abandoned()) throw Error(Code::kUnavailable, "the read was stopped, as its client has gone");
    Selection selection = SelectionOf(row);
    if (row.range) {
      Scan scan = ScanOf(std::move(*row.range), std::move(selection));
      co_await tables_.ScanOnce(table_, std::move(scan), kUnlimited, sink_);
    } else {
      gets_.push_back({std::move(row.key), std::make_shared<Selection>(std::move(selection))});
    }
  }

  Task<> Flush() {
    if (!gets_.empty()) co_await tables_.Read(table_, gets_, sink_);
    gets_.clear();
  }

 private:
  Selection SelectionOf(const RowPath& row) {
    net::CheckItemCount(columns_copied_ += columns_.size(), items_max_);
    Selection selection = row.ToSelection();
    for (const std::string& column : columns_) AddColumn(selection.columns, column);
    selection.max_versions = shared_->max_versions;
    selection.filter = shared_->filter;
    return selection;
  }

  GuardedTables& tables_;
  TableName table_;
  size_t items_max_;
  RowSink& sink_;
  std::vector<std::string> columns_;
  size_t columns_copied_ = 0;
  std::shared_ptr<Selection> shared_ = std::make_shared<Selection>();
  std::vector<Get> gets_;
};

}  // namespace

Task<> GetRows(const Call& call) {
  const TableName table = call.table();
  RowPath path = RowPath::Parse(call.path.subspan(1), call.key_encoding());
  Selection selection = path.ToSelection();
  selection.max_versions = call.Number("v", 1);
  std::shared_ptr<const Filter> filter = call.FilterParameter();
  // As in HBase, a read of one key does not apply it.
  if (path.range) selection.filter = std::move(filter);
  const bool is_raw = call.reply_format == Format::kRaw;
  if (is_raw && path.columns.size() != 1) {
    throw Error(Code::kInvalidArgument,
                "a raw reply is one value, so the path must name one column; for more, set Accept: application/json");
  }
  if (is_raw) selection.family_limit = 1;
  const auto cells = call.BeginCells(CellEncoder::Source::kRows);
  if (path.range) {
    Scan scan = ScanOf(std::move(*path.range), std::move(selection));
    const int64_t count = is_raw ? 1 : kUnlimited;
    co_await Stream(call, std::move(scan), count, *cells);
  } else {
    const Get get{std::move(path.key), std::make_shared<Selection>(std::move(selection))};
    const std::span gets(&get, 1);
    co_await call.services.tables.Read(table, gets, *cells);
  }
  FinishOrNotFound(call, *cells);
}

Task<> MultiGet(const Call& call) {
  // Each is a row path, so it is decoded a second time.
  const std::vector<std::string> rows = call.target.Parameters("row");
  if (rows.empty()) throw Error(Code::kInvalidArgument, "multiget needs at least one parameter row=KEY");
  const KeyEncoding encoding = call.key_encoding();
  const auto cells = call.BeginCells(CellEncoder::Source::kRows);
  MultiReader reader(call, encoding, *cells);
  for (const std::string& text : rows) {
    RowPath row = RowPath::Parse(net::Split(text, '/'), encoding);
    co_await reader.Read(row);
  }
  co_await reader.Flush();
  FinishOrNotFound(call, *cells);
}

Task<> ScanRows(const Call& call) {
  Scan scan = StatelessScanOf(call);
  const int64_t count = std::max<int64_t>(call.Number("limit", kUnlimited), 0);
  const auto cells = call.BeginCells(CellEncoder::Source::kStatelessScan);
  co_await Stream(call, std::move(scan), count, *cells);
  cells->Finish();
}

}  // namespace cellar::rest
