#include <fmt/core.h>

#include <algorithm>

#include "loadgen/random.h"
#include "loadgen/thrift/table.h"
#include "loadgen/thrift/thrift_workload.h"
#include "loadgen/thrift/workloads.h"

namespace cellar::bench::thrift {
namespace {

constexpr size_t kRowsPerScan = 100;
constexpr size_t kDigitsAfterPrefix = 2;  // So that a prefix has kRowsPerScan rows.
constexpr size_t kRowsPerValueScan = 1000;

// Each call reads a run of rows, from `first_row_`.
class Scanning : public Client {
 public:
  void CheckReply(std::string_view frame) override { CheckScan(frame, first_row_, 1); }

 protected:
  Scanning(const Options& options, size_t scan_rows)
      : options_(options),
        scan_rows_(std::min(scan_rows, options.rows)),
        checker_(options.cells_per_row, options.value_bytes) {}

  // Expects the rows `first`, `first + step` and so on, to the end of the run.
  void CheckScan(std::string_view frame, uint64_t first, uint64_t step) {
    const uint64_t end = first_row_ + scan_rows_;
    Reply reply(options_, frame);
    table::CheckRowCount(reply.ReadListSize(), (end + step - 1 - first) / step);
    for (uint64_t row = first; row < end; row += step) checker_.Check(reply.ReadRow(), row);
  }

  const Options& options_;
  size_t scan_rows_;
  table::RowChecker checker_;
  Random random_;
  std::string call_;
  uint64_t first_row_ = 0;
};

class PrefixScanClient final : public Scanning {
 public:
  explicit PrefixScanClient(const Options& options) : Scanning(options, kRowsPerScan) {
    const std::string prefix = RowKey(RowKind::kData, 0).substr(0, 1 + kKeyDigits - kDigitsAfterPrefix);
    // Asking for a row too many leaves it to the filter to end the scan.
    const Scan scan{.filter = fmt::format("PrefixFilter('{}')", prefix), .rows_max = scan_rows_ + 1};
    CallBuilder builder(options, "getScannerResults");
    const Slot filter = WriteScan(builder, options.table, scan).filter;
    prefix_ = {.offset = filter.offset + scan.filter.find(prefix), .size = prefix.size()};
    call_ = builder.Finish();
  }

  std::string_view NextRequest() override {
    const uint64_t prefix_number = random_.Below(options_.rows / scan_rows_);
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
    CallBuilder builder(options, "getScannerResults");
    slots_ = WriteScan(builder, options.table,
                       {.start_key = key, .stop_key = key, .filter = filter, .rows_max = scan_rows_});
    call_ = builder.Finish();
  }

  std::string_view NextRequest() override {
    first_row_ = random_.Below(options_.rows - scan_rows_ + 1);
    SetRowNumber(slots_.start_key.In(call_), first_row_);
    SetRowNumber(slots_.stop_key.In(call_), first_row_ + scan_rows_);
    return call_;
  }

  void CheckReply(std::string_view frame) override {
    const uint64_t first_marked = (first_row_ + kRowsPerMark - 1) / kRowsPerMark * kRowsPerMark;
    CheckScan(frame, first_marked, kRowsPerMark);
  }

 private:
  ScanSlots slots_;
};

template <typename ClientType>
class Scans final : public ThriftWorkload {
 public:
  using ThriftWorkload::ThriftWorkload;

  std::unique_ptr<Client> NewClient(size_t /*index*/) override { return std::make_unique<ClientType>(options()); }
};

}  // namespace

std::unique_ptr<Workload> NewPrefixScan(const Options& options) {
  return std::make_unique<Scans<PrefixScanClient>>(options);
}

std::unique_ptr<Workload> NewValueScan(const Options& options) {
  return std::make_unique<Scans<ValueScanClient>>(options);
}

}  // namespace cellar::bench::thrift
