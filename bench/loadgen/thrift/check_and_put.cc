#include <stdexcept>

#include "loadgen/thrift/big_endian.h"
#include "loadgen/thrift/table.h"
#include "loadgen/thrift/thrift_workload.h"
#include "loadgen/thrift/workloads.h"

namespace cellar::bench::thrift {
namespace {

class CheckAndPutClient final : public Client {
 public:
  CheckAndPutClient(const Options& options, std::string_view key) : options_(options) {
    CallBuilder builder(options, "checkAndPut");
    builder.Binary(1, options.table);
    builder.Binary(2, key);
    builder.Binary(3, kFamily);
    builder.Binary(4, kNumberColumn);
    expected_ = builder.Binary(5, std::string(sizeof(uint64_t), '\0'));
    builder.Struct(6, [&] { replacement_ = WriteNumberPut(builder, key); });
    call_ = builder.Finish();
  }

  std::string_view NextRequest() override {
    StoreBigEndian(number_, expected_.In(call_));
    StoreBigEndian(++number_, replacement_.In(call_));
    return call_;
  }

  void CheckReply(std::string_view frame) override {
    if (!Reply(options_, frame).ReadBool()) throw std::runtime_error("an uncontended checkAndPut was refused");
  }

 private:
  const Options& options_;
  std::string call_;
  Slot expected_;
  Slot replacement_;
  uint64_t number_ = 0;
};

class CheckAndPutWorkload final : public ThriftWorkload {
 public:
  using ThriftWorkload::ThriftWorkload;

  std::unique_ptr<Client> NewClient(size_t index) override {
    return std::make_unique<CheckAndPutClient>(options(), RowKey(RowKind::kGuarded, index));
  }

  void Prepare() override {
    Table table(options());
    for (size_t index = 0; index < options().connections; ++index) table.SetToZero(RowKey(RowKind::kGuarded, index));
    // An earlier run with more connections leaves rows behind.
    sum_before_ = table.SumOfNumbers(RowKind::kGuarded);
  }

  void Verify(uint64_t calls) override { Table(options()).CheckSum(RowKind::kGuarded, sum_before_ + calls); }

 private:
  uint64_t sum_before_ = 0;
};

}  // namespace

std::unique_ptr<Workload> NewCheckAndPut(const Options& options) {
  return std::make_unique<CheckAndPutWorkload>(options);
}

}  // namespace cellar::bench::thrift
