#include "cli/rows/hidden_cells.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace cellar::rows {
namespace {

constexpr size_t kScannedRowsMin = 64;

RowRequest RequestFor(const RowValues& row) {
  RowRequest request{row.row,
                     {.max_versions = INT32_MAX, .time_range = TimeRange{INT64_MAX, 0}, .filter = "KeyOnlyFilter()"}};
  GetOptions& options = request.options;
  for (const ColumnValue& cell : row.values) {
    if (!cell.timestamp) continue;
    if (options.columns.empty() || options.columns.back() != cell.column) options.columns.push_back(cell.column);
    options.time_range = {std::min(options.time_range->start, *cell.timestamp),
                          std::max(options.time_range->end, *cell.timestamp + 1)};
  }
  return request;
}

bool Lacks(const Row& stored, const ColumnValue& written) {
  const auto order = [](const Column& column, int64_t timestamp) {
    return std::tuple<const std::string&, const std::string&, int64_t>(column.family, column.qualifier, -timestamp);
  };
  return written.timestamp &&
         !std::ranges::binary_search(stored.cells, order(written.column, *written.timestamp), {},
                                     [&](const Cell& cell) { return order(cell.column, cell.timestamp); });
}

size_t CountLacking(const Row& stored, const RowValues& written) {
  return std::ranges::count_if(written.values, [&](const ColumnValue& cell) { return Lacks(stored, cell); });
}

bool Ascend(const std::vector<RowValues>& rows) {
  return std::ranges::adjacent_find(rows, std::ranges::greater_equal(), &RowValues::row) == rows.end();
}

// A scan costs a third of what gets do, if few other rows lie between. This marks the rows that it finds complete.
void ClearByScan(const Table& table, const std::vector<RowValues>& rows, std::vector<bool>& cleared) {
  const ScanOptions scan{.start_row = rows.front().row,
                         .stop_row = rows.back().row,
                         .limit = 2 * std::ssize(rows),
                         .max_versions = INT32_MAX,
                         .filter = "KeyOnlyFilter()",
                         .batch_rows = 10'000};
  size_t next = 0;
  table.ScanPieces(scan, [&](const Row& stored, bool /*more*/) {
    while (rows[next].row < stored.key) ++next;
    if (rows[next].row == stored.key && CountLacking(stored, rows[next]) == 0) cleared[next] = true;
  });
}

}  // namespace

std::vector<size_t> CountHiddenCells(const Table& table, const std::vector<RowValues>& rows) {
  std::vector<bool> cleared(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) cleared[i] = CountLacking({}, rows[i]) == 0;
  if (std::cmp_greater_equal(std::count(cleared.begin(), cleared.end(), false), kScannedRowsMin) && Ascend(rows))
    ClearByScan(table, rows, cleared);

  std::vector<RowRequest> requests;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!cleared[i]) requests.push_back(RequestFor(rows[i]));
  }
  const std::vector<Row> stored = table.GetEach(requests);
  std::vector<size_t> counts(rows.size());
  for (size_t i = 0, next = 0; i < rows.size(); ++i) {
    if (!cleared[i]) counts[i] = CountLacking(stored[next++], rows[i]);
  }
  return counts;
}

}  // namespace cellar::rows
