#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "loadgen/random.h"
#include "loadgen/thrift2/retry_token.h"
#include "loadgen/thrift2/table.h"
#include "loadgen/thrift2/thrift_workload.h"
#include "loadgen/thrift2/workloads.h"

namespace cellar::bench::thrift2 {
namespace {

constexpr size_t kRowsPerLoadCall = 100;

// A TPut of a whole data row, within a call.
class RowPut {
 public:
  RowPut() = default;

  RowPut(CallBuilder& builder, const Options& options) : key_(builder.Binary(1, RowKey(RowKind::kData, 0))) {
    const std::string blank(options.value_bytes, '\0');
    builder.StructList(2, options.cells_per_row,
                       [&](size_t cell) { values_.push_back(WriteCell(builder, fmt::format("c{}", cell), blank)); });
    token_ = RetryToken(builder, 5, options);
  }

  // Values are new each time, so that compression and deduplication gain nothing.
  void Fill(std::string& call, uint64_t row, Random& random) const {
    SetRowNumber(key_.In(call), row);
    for (const Slot& value : values_) random.Fill(value.In(call));
    values_.front().In(call).front() = row % kRowsPerMark == 0 ? kMark : kNoMark;
    token_.Renew(call, random);
  }

 private:
  Slot key_;
  std::vector<Slot> values_;
  RetryToken token_;
};

class PutClient final : public Client {
 public:
  explicit PutClient(const Options& options) : table_rows_(options.rows) {
    CallBuilder builder("put");
    builder.Binary(1, options.table);
    builder.Struct(2, [&] { put_ = RowPut(builder, options); });
    call_ = builder.Finish();
  }

  std::string_view NextRequest() override {
    put_.Fill(call_, random_.Below(table_rows_), random_);
    return call_;
  }

  void CheckReply(std::string_view frame) override { CheckSucceeded(frame); }

 private:
  size_t table_rows_;
  Random random_;
  std::string call_;
  RowPut put_;
};

// Writes this connection's share of the table, a contiguous range, in key order.
class LoadClient final : public Client {
 public:
  LoadClient(const Options& options, size_t index)
      : options_(options),
        next_row_(options.rows * index / options.connections),
        end_row_(options.rows * (index + 1) / options.connections) {}

  std::string_view NextRequest() override {
    const size_t rows = std::min(kRowsPerLoadCall, end_row_ - next_row_);
    if (rows == 0) return {};
    if (rows != puts_.size()) Encode(rows);
    for (const RowPut& put : puts_) put.Fill(call_, next_row_++, random_);
    return call_;
  }

  void CheckReply(std::string_view frame) override { CheckSucceeded(frame); }

 private:
  void Encode(size_t rows) {
    puts_.clear();
    CallBuilder builder("putMultiple");
    builder.Binary(1, options_.table);
    builder.StructList(2, rows, [&](size_t) { puts_.emplace_back(builder, options_); });
    call_ = builder.Finish();
  }

  Options options_;
  size_t next_row_;
  size_t end_row_;
  Random random_;
  std::string call_;
  std::vector<RowPut> puts_;
};

class LoadWorkload final : public ThriftWorkload {
 public:
  using ThriftWorkload::ThriftWorkload;

  std::optional<uint64_t> total_items() const override { return options().rows; }
  std::unique_ptr<Client> NewClient(size_t index) override { return std::make_unique<LoadClient>(options(), index); }
  void Prepare() override { Table(options()).Recreate(); }
};

}  // namespace

std::unique_ptr<Workload> NewPut(const Options& options) {
  return std::make_unique<UniformWorkload<PutClient, FrameSize>>(options);
}

std::unique_ptr<Workload> NewLoad(const Options& options) { return std::make_unique<LoadWorkload>(options); }

}  // namespace cellar::bench::thrift2
