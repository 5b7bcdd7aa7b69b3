// A row has one cell. The table's name ends in `_rest`, because a server's gateways share their tables.

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "loadgen/base64.h"
#include "loadgen/rest/cell_sets.h"
#include "loadgen/rest/http.h"
#include "loadgen/slot.h"
#include "loadgen/table/layout.h"

namespace cellar::bench {
namespace rest {
namespace {

using table::Columns;
using table::Operation;
using table::Rows;

std::string PathOf(const Options& options, std::string_view rest) {
  return fmt::format("/{}_rest/{}", options.table, rest);
}

std::string CellPath(const Options& options) { return PathOf(options, fmt::format("{}/{}", kSomeKey, kColumn)); }

class Put final : public Operation {
 public:
  explicit Put(const Options& options) : format_(options.format.value_or(Format::kRaw)) {
    const std::string blank(options.value_bytes, '\0');
    const std::string key = IsBase64(format_) ? ToBase64(kSomeKey) : kSomeKey;
    const std::string value = IsBase64(format_) ? ToBase64(blank) : blank;
    request_ =
        Request("PUT", Headers(options, kJson), CellPath(options), MediaTypeOf(format_), CellSet(format_, key, value));
    path_key_ = SlotOf(request_, kSomeKey);
    // The last such text; in a raw put, that is the path's again.
    body_key_ = {.offset = request_.rfind(key), .size = key.size()};
    // Base64's padded last group stays as it is.
    value_ = {.offset = request_.rfind(value), .size = IsBase64(format_) ? blank.size() / 3 * 4 : blank.size()};
  }

  std::string_view Begin(Rows rows) override {
    const std::span key = path_key_.In(request_);
    SetRowNumber(key, rows.front());
    if (IsBase64(format_)) {
      std::ranges::copy(ToBase64({key.data(), key.size()}), body_key_.In(request_).begin());
      random_.FillLetters(value_.In(request_), kBase64Digits);
    } else {
      SetRowNumber(body_key_.In(request_), rows.front());
      random_.Fill(value_.In(request_));
    }
    return request_;
  }

  std::string_view Continue(std::string_view response) override {
    CheckStatus(response, kOk);
    return {};
  }

  std::string_view written_value() override { return value_.TextIn(request_); }

 private:
  Format format_;
  std::string request_;
  Slot path_key_;
  Slot body_key_;
  Slot value_;
  Random random_;
};

class Read : public Operation {
 protected:
  explicit Read(const Options& options)
      : options_(options),
        format_(options.format.value_or(Format::kJson)),
        headers_(Headers(options, MediaTypeOf(format_))) {}

  const Options& options_;
  Format format_;
  std::string headers_;
  std::string request_;
  Rows rows_;
};

class Get final : public Read {
 public:
  Get(const Options& options, size_t rows) : Read(options) {
    std::string path = format_ == Format::kRaw ? CellPath(options) : PathOf(options, kSomeKey);
    if (rows > 1) {
      path = PathOf(options, "multiget");
      for (size_t row = 0; row < rows; ++row) path += fmt::format("{}row={}", row == 0 ? '?' : '&', kSomeKey);
    }
    request_ = Request("GET", headers_, path);
    for (size_t from = 0; keys_.size() < rows; from = keys_.back().offset + 1) {
      keys_.push_back({.offset = request_.find(kSomeKey, from), .size = kSomeKey.size()});
    }
  }

  std::string_view Begin(Rows rows) override {
    rows_ = rows;
    for (size_t index = 0; index < rows.size(); ++index) SetRowNumber(keys_[index].In(request_), rows[index]);
    return request_;
  }

  std::string_view Continue(std::string_view response) override {
    CheckCellSet(format_, response, rows_, options_.value_bytes);
    return {};
  }

 private:
  std::vector<Slot> keys_;
};

// Opens a scanner, fetches its rows and deletes it. A raw fetch gives one cell, and any other all of them.
class Scan final : public Read {
 public:
  explicit Scan(const Options& options) : Read(options) {}

  std::string_view Begin(Rows rows) override {
    rows_ = rows;
    scanner_.clear();
    const std::string scanner =
        fmt::format(R"({{"startRow":"{0}","endRow":"{1}","batch":{2},"caching":{2}{3}}})",
                    ToBase64(RowKey(RowKind::kData, rows.front())), ToBase64(table::StopKey(rows)), rows.size(),
                    table::IsReversed(rows) ? R"(,"reversed":true)" : "");
    return request_ = Request("PUT", headers_, PathOf(options_, "scanner"), kJson, scanner);
  }

  std::string_view Continue(std::string_view response) override {
    if (scanner_.empty()) {
      CheckStatus(response, kCreated);
      const std::string_view location = HeaderOf(response, "location:");
      scanner_ = PathOf(options_, "scanner").append(location.substr(location.rfind('/')));
      return request_ = Request("GET", headers_, scanner_);
    }
    if (rows_.empty()) {
      CheckStatus(response, kOk);
      return {};
    }
    const Rows fetched = format_ == Format::kRaw ? rows_.first(1) : rows_;
    CheckCellSet(format_, response, fetched, options_.value_bytes);
    if (format_ == Format::kRaw && FromBase64(HeaderOf(response, "x-row:")) != RowKey(RowKind::kData, rows_.front())) {
      throw std::runtime_error("a scanner gave the wrong row");
    }
    rows_ = rows_.subspan(fetched.size());
    if (rows_.empty()) request_ = Request("DELETE", headers_, scanner_);
    return request_;
  }

 private:
  std::string scanner_;
};

class RestApi final : public table::Api {
 public:
  using Api::Api;

  Connection Connect() const override { return rest::Connect(options_); }

  void RecreateTable() const override {
    const std::string path = PathOf(options_, "schema");
    const std::string headers = Headers(options_, kJson);
    Connection connection = Connect();
    const std::string_view dropped = connection.Call(Request("DELETE", headers, path));
    if (StatusOf(dropped) != kNotFound) CheckStatus(dropped, kOk);
    const std::string schema = fmt::format(R"({{"ColumnSchema": [{{"name": "{}"}}]}})", kFamily);
    CheckStatus(connection.Call(Request("PUT", headers, path, kJson, schema)), kCreated);
  }

  std::unique_ptr<Operation> NewGet(size_t rows, Columns /*columns*/) const override {
    return std::make_unique<Get>(options_, rows);
  }
  std::unique_ptr<Operation> NewPut(size_t /*rows*/, Columns /*columns*/) const override {
    return std::make_unique<Put>(options_);
  }
  std::unique_ptr<Operation> NewScan() const override { return std::make_unique<Scan>(options_); }
};

}  // namespace
}  // namespace rest

std::unique_ptr<table::Api> table::NewRestApi(const Options& options) {
  return std::make_unique<rest::RestApi>(options);
}

}  // namespace cellar::bench
