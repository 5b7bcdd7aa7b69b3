#include "loadgen/thrift/operations.h"

namespace cellar::bench {
namespace thrift {
namespace {

using table::Columns;

// A call for one row has a struct where that for several has a list.
void WriteOneOrMany(CallBuilder& builder, const Options& options, size_t rows,
                    const std::function<void(size_t index)>& write_fields) {
  builder.Binary(1, options.table);
  if (rows > 1) return builder.StructList(2, rows, write_fields);
  builder.Struct(2, [&] { write_fields(0); });
}

class Thrift2Put final : public Put {
 public:
  Thrift2Put(const Options& options, size_t rows, Columns columns) : Put(options, rows) {
    const std::vector<std::string> qualifiers = table::Qualifiers(options, columns);
    const std::string blank(options.value_bytes, '\0');
    CallBuilder builder(options, rows > 1 ? "putMultiple" : "put");
    WriteOneOrMany(builder, options, rows, [&](size_t index) {
      RowSlots& row = slots_[index];
      row.key = builder.Binary(1, kSomeKey);
      builder.StructList(2, qualifiers.size() * options.versions, [&](size_t cell) {
        row.values.push_back(WriteCell(builder, qualifiers[cell / options.versions], blank));
        if (options.versions > 1) builder.I64(4, static_cast<int64_t>(1 + cell % options.versions));
      });
      row.token = RetryToken(builder, 5, options);
    });
    call_ = builder.Finish();
  }
};

class Thrift2Get final : public Read {
 public:
  Thrift2Get(const Options& options, size_t rows, Columns columns) : Read(options, columns, options.read_versions) {
    CallBuilder builder(options, rows > 1 ? "getMultiple" : "get");
    WriteOneOrMany(builder, options, rows, [&](size_t) {
      keys_.push_back(builder.Binary(1, kSomeKey));
      if (columns == Columns::kOne) {
        builder.StructList(2, 1, [&](size_t) {
          builder.Binary(1, kFamily);
          builder.Binary(2, table::Qualifiers(options, columns).front());
        });
      }
      if (options.read_versions > 1) builder.I32(5, static_cast<int32_t>(options.read_versions));
    });
    call_ = builder.Finish();
  }

  std::string_view Continue(std::string_view reply) override {
    if (rows_.size() > 1) {
      CheckList<&Reply::ReadRow>(reply);
    } else {
      checker_.Check(Reply(options_, reply).ReadRow(), rows_.front());
    }
    return {};
  }
};

// In one call.
class Thrift2Scan final : public Read {
 public:
  explicit Thrift2Scan(const Options& options) : Read(options, Columns::kAll) {}

  std::string_view Begin(table::Rows rows) override {
    rows_ = rows;
    CallBuilder builder(options_, "getScannerResults");
    WriteScan(builder, options_.table,
              {.start_key = RowKey(RowKind::kData, rows.front()),
               .rows_max = rows.size(),
               .is_reversed = table::IsReversed(rows)});
    return call_ = builder.Finish();
  }

  std::string_view Continue(std::string_view reply) override {
    CheckList<&Reply::ReadRow>(reply);
    return {};
  }
};

class Thrift2Api final : public table::Api {
 public:
  using Api::Api;

  Connection Connect() const override { return thrift::Connect(options_); }
  void RecreateTable() const override { Table(options_).Recreate(); }
  size_t rows_per_put_max() const override { return kRowsPerPutMax; }

  std::unique_ptr<table::Operation> NewGet(size_t rows, Columns columns) const override {
    return std::make_unique<Thrift2Get>(options_, rows, columns);
  }
  std::unique_ptr<table::Operation> NewPut(size_t rows, Columns columns) const override {
    return std::make_unique<Thrift2Put>(options_, rows, columns);
  }
  std::unique_ptr<table::Operation> NewScan() const override { return std::make_unique<Thrift2Scan>(options_); }
};

}  // namespace
}  // namespace thrift

std::unique_ptr<table::Api> table::NewThrift2Api(const Options& options) {
  return std::make_unique<thrift::Thrift2Api>(options);
}

}  // namespace cellar::bench
