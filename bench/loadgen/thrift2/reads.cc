#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "loadgen/random.h"
#include "loadgen/thrift2/table.h"
#include "loadgen/thrift2/thrift_workload.h"
#include "loadgen/thrift2/workloads.h"

namespace cellar::bench::thrift2 {
namespace {

constexpr size_t kRowsPerScan = 100;

// Compares rows with what the load wrote.
class RowChecker {
 public:
  explicit RowChecker(const Options& options)
      : cells_(options.cells_per_row), total_value_bytes_(options.cells_per_row * options.value_bytes) {}

  void Check(const RowSummary& row, uint64_t number) {
    SetRowNumber(key_, number);
    if (row.key == key_ && row.cells == cells_ && row.total_value_bytes == total_value_bytes_) return;
    throw std::runtime_error(
        fmt::format("expected row '{}' with {} cells and {} bytes, but got '{}' with {} and {}; "
                    "was the table loaded with the same sizes?",
                    key_, cells_, total_value_bytes_, row.key, row.cells, row.total_value_bytes));
  }

 private:
  size_t cells_;
  size_t total_value_bytes_;
  std::string key_ = RowKey(RowKind::kData, 0);
};

class GetClient final : public Client {
 public:
  explicit GetClient(const Options& options) : table_rows_(options.rows), checker_(options) {
    CallBuilder builder("get");
    builder.Binary(1, options.table);
    builder.Struct(2, [&] { key_ = builder.Binary(1, RowKey(RowKind::kData, 0)); });
    call_ = builder.Finish();
  }

  std::string_view NextRequest() override {
    row_ = random_.Below(table_rows_);
    SetRowNumber(key_.In(call_), row_);
    return call_;
  }

  void CheckReply(std::string_view frame) override { checker_.Check(Reply(frame).ReadRow(), row_); }

 private:
  size_t table_rows_;
  RowChecker checker_;
  Random random_;
  std::string call_;
  Slot key_;
  uint64_t row_ = 0;
};

class ScanClient final : public Client {
 public:
  explicit ScanClient(const Options& options)
      : table_rows_(options.rows), scan_rows_(std::min(kRowsPerScan, options.rows)), checker_(options) {
    CallBuilder builder("getScannerResults");
    start_key_ = WriteScan(builder, options.table, RowKind::kData, RowKey(RowKind::kData, 0), scan_rows_);
    call_ = builder.Finish();
  }

  std::string_view NextRequest() override {
    first_row_ = random_.Below(table_rows_ - scan_rows_ + 1);
    SetRowNumber(start_key_.In(call_), first_row_);
    return call_;
  }

  void CheckReply(std::string_view frame) override {
    Reply reply(frame);
    const size_t rows = reply.ReadListSize();
    if (rows != scan_rows_) throw std::runtime_error(fmt::format("a scan gave {} rows, not {}", rows, scan_rows_));
    for (size_t index = 0; index < rows; ++index) checker_.Check(reply.ReadRow(), first_row_ + index);
  }

 private:
  size_t table_rows_;
  size_t scan_rows_;
  RowChecker checker_;
  Random random_;
  std::string call_;
  Slot start_key_;
  uint64_t first_row_ = 0;
};

}  // namespace

std::unique_ptr<Workload> NewGet(const Options& options) {
  return std::make_unique<UniformWorkload<GetClient>>(options);
}

std::unique_ptr<Workload> NewScan(const Options& options) {
  return std::make_unique<UniformWorkload<ScanClient>>(options);
}

}  // namespace cellar::bench::thrift2
