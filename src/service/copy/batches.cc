#include "service/copy/batches.h"

#include "base/bytes.h"
#include "base/error.h"
#include "model/cell_sink.h"

namespace cellar::copy {
namespace {

constexpr size_t kBatchWeight = 4 * kMiB;

class BatchSink final : public RowSink {
 public:
  BatchSink(Batch& batch, bool keeps_timestamps) : batch_(batch), keeps_timestamps_(keeps_timestamps) {}

  void BeginRow(std::string_view key) override {
    batch_.rows.push_back({.row = std::string(key), .durability = Durability::kForcedSync});
    weight_ += sizeof(RowWrite);
  }

  void AddCell(const CellView& cell) override {
    RowWrite& row = batch_.rows.back();
    Change& put = row.changes.emplace_back();
    put.column = {std::string(cell.family), std::string(cell.qualifier)};
    put.value = cell.value;
    put.ttl_ms = cell.ttl_ms;
    if (keeps_timestamps_) put.timestamp = cell.timestamp;
    const size_t bytes = cell.family.size() + cell.qualifier.size() + cell.value.size();
    batch_.tally += {0, 1, bytes};
    // HBase takes the row's key once for each cell.
    weight_ += sizeof(Change) + row.row.size() + bytes;
    is_full = weight_ >= kBatchWeight;
  }

  void EndRow(bool more) override {
    batch_.is_cut = more;
    if (!more) batch_.tally += {1, 0, batch_.rows.back().row.size()};
  }

 private:
  Batch& batch_;
  bool keeps_timestamps_;
  size_t weight_ = 0;
};

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  rows += other.rows;
  cells += other.cells;
  bytes += other.bytes;
  return *this;
}

Task<> Batches::Read(Batch& batch) {
  if (!scanner_) {
    Scan scan;
    scan.range.low = first_row_;
    scan.selection.max_versions = kUnlimited;
    scan.selection.cache_blocks = false;
    scanner_ = co_await engine_.OpenScanner(table_, std::move(scan));
  }
  batch = {};
  // In Cellar's own tables timestamps only order the writes, and each engine has its own way to choose them.
  BatchSink sink(batch, !table_.is_internal());
  co_await scanner_->Fetch(kUnlimited, sink);
}

Task<> WriteRows(Engine& engine, const TableName& table, std::span<const RowWrite> rows) {
  size_t at = 0;
  try {
    for (; at < rows.size(); ++at) Validate(rows[at]);
    const std::vector<WriteResult> results = co_await engine.Write(table, rows);
    for (at = 0; at < results.size(); ++at) {
      if (results[at].failure) std::rethrow_exception(results[at].failure);
    }
  } catch (const Error& error) {
    if (at == rows.size()) throw;
    throw Error(error.code(), "cannot write row {} of table {}: {}", Quoted(rows[at].row), Quoted(table.text()),
                error.what());
  }
}

Task<bool> IsEmpty(Engine& engine, const TableName& table) {
  bool is_empty = true;
  CellSink sink([&is_empty](const CellView& /*cell*/, RowSink& self) {
    is_empty = false;
    self.is_full = true;
  });
  Scan scan;
  const std::unique_ptr<Scanner> scanner = co_await engine.OpenScanner(table, std::move(scan));
  co_await scanner->Fetch(1, sink);
  co_return is_empty;
}

}  // namespace cellar::copy
