// What the operations of Thrift 1 and Thrift 2 share.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "loadgen/random.h"
#include "loadgen/table/api.h"
#include "loadgen/table/layout.h"
#include "loadgen/thrift/reply.h"
#include "loadgen/thrift/retry_token.h"
#include "loadgen/thrift/table.h"

namespace cellar::bench::thrift {

inline constexpr size_t kRowsPerPutMax = 100;

// Its subclasses encode the call.
class Put : public table::Operation {
 public:
  std::string_view Begin(table::Rows rows) final {
    for (size_t index = 0; index < rows.size(); ++index) {
      const RowSlots& row = slots_[index];
      SetRowNumber(row.key.In(call_), rows[index]);
      for (const Slot& value : row.values) random_.Fill(value.In(call_));
      row.values.front().In(call_).front() = rows[index] % kRowsPerMark == 0 ? kMark : kNoMark;
      row.token.Renew(call_, random_);
    }
    return call_;
  }

  std::string_view Continue(std::string_view reply) final {
    CheckSucceeded(options_, reply);
    return {};
  }

  std::string_view written_value() final { return slots_.front().values.front().TextIn(call_); }

 protected:
  struct RowSlots {
    Slot key;
    std::vector<Slot> values;
    RetryToken token;
  };

  Put(const Options& options, size_t rows) : options_(options), slots_(rows) {}

  const Options& options_;
  std::vector<RowSlots> slots_;
  std::string call_;
  Random random_;
};

// Its subclasses encode the call, and read the reply.
class Read : public table::Operation {
 public:
  std::string_view Begin(table::Rows rows) override {
    rows_ = rows;
    for (size_t index = 0; index < rows.size(); ++index) SetRowNumber(keys_[index].In(call_), rows[index]);
    return call_;
  }

 protected:
  Read(const Options& options, table::Columns columns, size_t versions = 1)
      : options_(options),
        checker_((columns == table::Columns::kOne ? 1 : options.cells_per_row) * versions, options.value_bytes) {}

  template <table::RowSummary (Reply::*kReadRow)()>
  void CheckList(std::string_view received) {
    Reply reply(options_, received);
    table::CheckRowCount(reply.ReadListSize(), rows_.size());
    for (const uint64_t row : rows_) checker_.Check((reply.*kReadRow)(), row);
  }

  const Options& options_;
  table::RowChecker checker_;
  std::string call_;
  std::vector<Slot> keys_;
  table::Rows rows_;
};

}  // namespace cellar::bench::thrift
