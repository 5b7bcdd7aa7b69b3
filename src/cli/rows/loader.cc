#include "cli/rows/loader.h"

#include <algorithm>
#include <tuple>

#include "cli/rows/requests.h"
#include "cli/rows/text.h"

namespace cellar::rows {
namespace {

// With the largest cell besides, these stay within a request's limit on the smallest server.
constexpr size_t kBatchBytes = 2 << 20;
constexpr size_t kWholeRowBytesMax = 2 << 20;

// HBase repeats the key in every cell.
size_t BytesOf(const std::string& key, const ColumnValue& cell) {
  return sizeof(cell) + key.size() + cell.column.family.size() + cell.column.qualifier.size() + cell.value.size();
}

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

}  // namespace

void Loader::Add(RowValues row, uint64_t line) {
  size_t bytes = 0;
  auto rest = row.values.begin();
  for (auto cell = rest; cell != row.values.end(); ++cell) {
    if (bytes >= kWholeRowBytesMax) {
      AddWhole({row.row, {std::move_iterator(rest), std::move_iterator(cell)}, row.ttl}, line, std::exchange(bytes, 0));
      rest = cell;
    }
    bytes += BytesOf(row.row, *cell);
  }
  row.values.erase(row.values.begin(), rest);
  AddWhole(std::move(row), line, bytes);
}

Loader::Hidden Loader::Flush() {
  Send();
  if (sending_.valid()) sending_.get();
  return hidden_;
}

void Loader::AddWhole(RowValues row, uint64_t line, size_t bytes) {
  gathered_.rows.push_back(std::move(row));
  gathered_.lines.push_back(line);
  gathered_.bytes += bytes;
  if (gathered_.bytes >= kBatchBytes) Send();
}

void Loader::Send() {
  if (sending_.valid()) sending_.get();
  if (gathered_.rows.empty()) return;
  sending_ = std::async(std::launch::async, [this, given = std::exchange(gathered_, {})]() mutable {
    const Batch batch = std::move(given);
    try {
      Write(batch);
      if (reads_back_) CountHidden(batch);
    } catch (const client::Error& error) {
      throw LineFailure(batch.lines.front(), ExitOf(error), Printable(error.what()));
    }
  });
}

void Loader::Write(const Batch& batch) const {
  try {
    table_.PutMany(batch.rows);
  } catch (const Refused&) {
    // The refusal does not say which row it is about.
    for (size_t i = 0; i < batch.rows.size(); ++i) {
      try {
        table_.PutMany({batch.rows[i]});
      } catch (const Refused& error) {
        throw LineFailure(batch.lines[i], Exit::kFailed, Printable(error.what()));
      }
    }
  }
}

void Loader::CountHidden(const Batch& batch) {
  std::vector<RowRequest> requests;
  std::vector<size_t> indexes;
  for (size_t i = 0; i < batch.rows.size(); ++i) {
    RowRequest request = RequestFor(batch.rows[i]);
    if (request.options.columns.empty()) continue;
    requests.push_back(std::move(request));
    indexes.push_back(i);
  }
  const std::vector<Row> stored = table_.GetEach(requests);
  for (size_t i = 0; i < stored.size(); ++i) {
    if (hidden_.cells == 0) hidden_.first_line = batch.lines[indexes[i]];
    hidden_.cells += std::ranges::count_if(batch.rows[indexes[i]].values,
                                           [&](const ColumnValue& cell) { return Lacks(stored[i], cell); });
  }
}

}  // namespace cellar::rows
