#include <stdexcept>

#include "loadgen/key_chooser.h"
#include "loadgen/thrift/retry_token.h"
#include "loadgen/thrift/table.h"
#include "loadgen/thrift/thrift_workload.h"
#include "loadgen/thrift/workloads.h"

namespace cellar::bench::thrift {
namespace {

class IncrementClient final : public Client {
 public:
  IncrementClient(const Options& options, RowKind kind, const KeyChooser& counters)
      : options_(options), counters_(counters) {
    CallBuilder builder(options, "increment");
    builder.Binary(1, options.table);
    builder.Struct(2, [&] {
      key_ = builder.Binary(1, RowKey(kind, 0));
      builder.StructList(2, 1, [&](size_t) {
        builder.Binary(1, kFamily);
        builder.Binary(2, kNumberColumn);
        builder.I64(3, 1);
      });
      token_ = RetryToken(builder, 4, options);
    });
    call_ = builder.Finish();
  }

  std::string_view NextRequest() override {
    SetRowNumber(key_.In(call_), counters_.Key(random_));
    token_.Renew(call_, random_);
    return call_;
  }

  void CheckReply(std::string_view frame) override {
    const table::RowSummary row = Reply(options_, frame).ReadRow();
    if (row.cells != 1 || row.last_value.size() != sizeof(int64_t)) {
      throw std::runtime_error("an increment did not return one 8-byte cell");
    }
  }

 private:
  const Options& options_;
  const KeyChooser& counters_;
  Random random_;
  std::string call_;
  Slot key_;
  RetryToken token_;
};

class IncrementWorkload final : public ThriftWorkload {
 public:
  IncrementWorkload(const Options& options, RowKind kind, size_t counters)
      : ThriftWorkload(options), kind_(kind), counters_(counters, options.zipfian) {}

  std::unique_ptr<Client> NewClient(size_t /*index*/) override {
    return std::make_unique<IncrementClient>(options(), kind_, counters_);
  }

  void Prepare() override { sum_before_ = Table(options()).SumOfNumbers(kind_); }
  void Verify(uint64_t calls) override { Table(options()).CheckSum(kind_, sum_before_ + calls); }

 private:
  RowKind kind_;
  KeyChooser counters_;
  uint64_t sum_before_ = 0;
};

}  // namespace

std::unique_ptr<Workload> NewIncrement(const Options& options) {
  return std::make_unique<IncrementWorkload>(options, RowKind::kCounter, options.rows);
}

std::unique_ptr<Workload> NewHotIncrement(const Options& options) {
  return std::make_unique<IncrementWorkload>(options, RowKind::kHotCounter, 1);
}

}  // namespace cellar::bench::thrift
