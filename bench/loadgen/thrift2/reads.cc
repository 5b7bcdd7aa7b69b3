#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "loadgen/random.h"
#include "loadgen/thrift2/reply.h"
#include "loadgen/thrift2/table.h"
#include "loadgen/thrift2/workloads.h"

namespace cellar::bench::thrift2 {
namespace {

constexpr size_t kRowsPerScan = 100;
constexpr size_t kDigitsAfterPrefix = 2;  // So that a prefix has kRowsPerScan rows.
constexpr size_t kRowsPerValueScan = 1000;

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

  // Expects the rows `first`, `first + step` and so on, short of `end`.
  void CheckScan(std::string_view frame, uint64_t first, uint64_t end, uint64_t step = 1) {
    Reply reply(frame);
    const size_t rows = reply.ReadListSize();
    const size_t expected = (end + step - 1 - first) / step;
    if (rows != expected) throw std::runtime_error(fmt::format("a scan gave {} rows, not {}", rows, expected));
    for (uint64_t row = first; row < end; row += step) Check(reply.ReadRow(), row);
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

// Each call reads a run of rows, from `first_row_`.
class Scanning : public Client {
 public:
  void CheckReply(std::string_view frame) override { checker_.CheckScan(frame, first_row_, first_row_ + scan_rows_); }

 protected:
  Scanning(const Options& options, size_t scan_rows)
      : table_rows_(options.rows), scan_rows_(std::min(scan_rows, options.rows)), checker_(options) {}

  size_t table_rows_;
  size_t scan_rows_;
  RowChecker checker_;
  Random random_;
  std::string call_;
  uint64_t first_row_ = 0;
};

class ScanClient final : public Scanning {
 public:
  explicit ScanClient(const Options& options) : Scanning(options, kRowsPerScan) {
    CallBuilder builder("getScannerResults");
    const Scan scan{
        .start_key = RowKey(RowKind::kData, 0), .stop_key = KeyAfter(RowKind::kData), .rows_max = scan_rows_};
    start_key_ = WriteScan(builder, options.table, scan).start_key;
    call_ = builder.Finish();
  }

  std::string_view NextRequest() override {
    first_row_ = random_.Below(table_rows_ - scan_rows_ + 1);
    SetRowNumber(start_key_.In(call_), first_row_);
    return call_;
  }

 private:
  Slot start_key_;
};

class PrefixScanClient final : public Scanning {
 public:
  explicit PrefixScanClient(const Options& options) : Scanning(options, kRowsPerScan) {
    const std::string prefix = RowKey(RowKind::kData, 0).substr(0, 1 + kKeyDigits - kDigitsAfterPrefix);
    // Asking for a row too many leaves it to the filter to end the scan.
    const Scan scan{.filter = fmt::format("PrefixFilter('{}')", prefix), .rows_max = scan_rows_ + 1};
    CallBuilder builder("getScannerResults");
    const Slot filter = WriteScan(builder, options.table, scan).filter;
    prefix_ = {.offset = filter.offset + scan.filter.find(prefix), .size = prefix.size()};
    call_ = builder.Finish();
  }

  std::string_view NextRequest() override {
    const uint64_t prefix_number = random_.Below(table_rows_ / scan_rows_);
    SetRowNumber(prefix_.In(call_), prefix_number);
    first_row_ = prefix_number * kRowsPerScan;
    return call_;
  }

 private:
  Slot prefix_;
};

class ValueScanClient final : public Scanning {
 public:
  explicit ValueScanClient(const Options& options) : Scanning(options, kRowsPerValueScan) {
    const std::string key = RowKey(RowKind::kData, 0);
    const std::string filter = fmt::format("SingleColumnValueFilter('{}', 'c0', =, 'binaryprefix:{}')", kFamily, kMark);
    CallBuilder builder("getScannerResults");
    slots_ = WriteScan(builder, options.table,
                       {.start_key = key, .stop_key = key, .filter = filter, .rows_max = scan_rows_});
    call_ = builder.Finish();
  }

  std::string_view NextRequest() override {
    first_row_ = random_.Below(table_rows_ - scan_rows_ + 1);
    SetRowNumber(slots_.start_key.In(call_), first_row_);
    SetRowNumber(slots_.stop_key.In(call_), first_row_ + scan_rows_);
    return call_;
  }

  void CheckReply(std::string_view frame) override {
    const uint64_t first_marked = (first_row_ + kRowsPerMark - 1) / kRowsPerMark * kRowsPerMark;
    checker_.CheckScan(frame, first_marked, first_row_ + scan_rows_, kRowsPerMark);
  }

 private:
  ScanSlots slots_;
};

}  // namespace

std::unique_ptr<Workload> NewGet(const Options& options) {
  return std::make_unique<UniformWorkload<GetClient, FrameSize>>(options);
}

std::unique_ptr<Workload> NewScan(const Options& options) {
  return std::make_unique<UniformWorkload<ScanClient, FrameSize>>(options);
}

std::unique_ptr<Workload> NewPrefixScan(const Options& options) {
  return std::make_unique<UniformWorkload<PrefixScanClient, FrameSize>>(options);
}

std::unique_ptr<Workload> NewValueScan(const Options& options) {
  return std::make_unique<UniformWorkload<ValueScanClient, FrameSize>>(options);
}

}  // namespace cellar::bench::thrift2
