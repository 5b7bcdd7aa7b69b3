#include <stdexcept>

#include "loadgen/thrift/operations.h"

namespace cellar::bench {
namespace thrift {
namespace {

using table::Columns;

std::string ColumnOf(std::string_view qualifier) { return fmt::format("{}:{}", kFamily, qualifier); }

class Thrift1Put final : public Put {
 public:
  Thrift1Put(const Options& options, Columns columns) : Put(options, 1) {
    const std::vector<std::string> qualifiers = table::Qualifiers(options, columns);
    const std::string blank(options.value_bytes, '\0');
    RowSlots& row = slots_.front();
    CallBuilder builder(options, "mutateRow");
    builder.Binary(1, options.table);
    row.key = builder.Binary(2, kSomeKey);
    builder.StructList(3, qualifiers.size(), [&](size_t cell) {
      builder.Binary(2, ColumnOf(qualifiers[cell]));
      row.values.push_back(builder.Binary(3, blank));
    });
    row.token = RetryToken(builder, 4, options);
    call_ = builder.Finish();
  }
};

class Thrift1Get final : public Read {
 public:
  Thrift1Get(const Options& options, size_t rows, Columns columns) : Read(options, columns) {
    const bool has_column = columns == Columns::kOne;
    CallBuilder builder(options, fmt::format("getRow{}{}", rows > 1 ? "s" : "", has_column ? "WithColumns" : ""));
    builder.Binary(1, options.table);
    keys_ = rows > 1 ? builder.BinaryList(2, rows, kSomeKey) : std::vector{builder.Binary(2, kSomeKey)};
    if (has_column) builder.BinaryList(3, 1, ColumnOf(table::Qualifiers(options, columns).front()));
    call_ = builder.Finish();
  }

  std::string_view Continue(std::string_view reply) override {
    CheckList<&Reply::ReadThrift1Row>(reply);
    return {};
  }
};

// Opens a scanner, fetches once and closes it.
class Thrift1Scan final : public Read {
 public:
  explicit Thrift1Scan(const Options& options) : Read(options, Columns::kAll) {}

  std::string_view Begin(table::Rows rows) override {
    rows_ = rows;
    replies_ = 0;
    CallBuilder builder(options_, "scannerOpenWithScan");
    builder.Binary(1, options_.table);
    builder.Struct(2, [&] {
      builder.Binary(1, RowKey(RowKind::kData, rows.front()));
      builder.Binary(2, table::StopKey(rows));
      builder.I32(5, static_cast<int32_t>(rows.size()));
      if (table::IsReversed(rows)) builder.Bool(9, true);
    });
    return call_ = builder.Finish();
  }

  std::string_view Continue(std::string_view reply) override {
    if (++replies_ == 1) {
      scanner_ = Reply(options_, reply).ReadI32();
      CallBuilder builder(options_, "scannerGetList");
      builder.I32(1, scanner_);
      builder.I32(2, static_cast<int32_t>(rows_.size()));
      return call_ = builder.Finish();
    }
    if (replies_ == 2) {
      CheckList<&Reply::ReadThrift1Row>(reply);
      CallBuilder builder(options_, "scannerClose");
      builder.I32(1, scanner_);
      return call_ = builder.Finish();
    }
    CheckSucceeded(options_, reply);
    return {};
  }

 private:
  int replies_ = 0;
  int32_t scanner_ = 0;
};

class Thrift1Api final : public table::Api {
 public:
  using Api::Api;

  Connection Connect() const override { return thrift::Connect(options_); }
  void RecreateTable() const override { throw std::runtime_error("Thrift 1 uses the table that `load` makes"); }

  std::unique_ptr<table::Operation> NewGet(size_t rows, Columns columns) const override {
    return std::make_unique<Thrift1Get>(options_, rows, columns);
  }
  std::unique_ptr<table::Operation> NewPut(size_t /*rows*/, Columns columns) const override {
    return std::make_unique<Thrift1Put>(options_, columns);
  }
  std::unique_ptr<table::Operation> NewScan() const override { return std::make_unique<Thrift1Scan>(options_); }
};

}  // namespace
}  // namespace thrift

std::unique_ptr<table::Api> table::NewThrift1Api(const Options& options) {
  return std::make_unique<thrift::Thrift1Api>(options);
}

}  // namespace cellar::bench
