// Riak's objects as rows of one cell, in a bucket where the last write wins. Replies do not name the key, so a value
// starts with it.

#include <algorithm>
#include <stdexcept>

#include "loadgen/protobuf.h"
#include "loadgen/rest/http.h"
#include "loadgen/riak/frames.h"
#include "loadgen/slot.h"
#include "loadgen/table/layout.h"
#include "loadgen/thrift/reply.h"

namespace cellar::bench {
namespace riak {
namespace {

using protobuf::Bytes;
using table::Columns;
using table::Operation;

class Get final : public Operation {
 public:
  using ValueIn = std::string_view (*)(std::string_view reply);

  Get(const Options& options, std::string request, ValueIn value_in)
      : request_(std::move(request)),
        key_(SlotOf(request_, kSomeKey)),
        value_in_(value_in),
        checker_(1, options.value_bytes) {}

  std::string_view Begin(table::Rows rows) override {
    row_ = rows.front();
    SetRowNumber(key_.In(request_), row_);
    return request_;
  }

  std::string_view Continue(std::string_view reply) override {
    const std::string_view value = value_in_(reply);
    checker_.Check({.key = value.substr(0, key_.size), .cells = 1, .total_value_bytes = value.size()}, row_);
    return {};
  }

 private:
  std::string request_;
  Slot key_;
  ValueIn value_in_;
  table::RowChecker checker_;
  uint64_t row_ = 0;
};

class Put final : public Operation {
 public:
  using Check = void (*)(std::string_view reply);

  // The request ends with the value.
  Put(const Options& options, std::string request, Check check)
      : request_(std::move(request)),
        key_(SlotOf(request_, kSomeKey)),
        value_{.offset = request_.size() - options.value_bytes, .size = options.value_bytes},
        check_(check) {}

  std::string_view Begin(table::Rows rows) override {
    SetRowNumber(key_.In(request_), rows.front());
    random_.Fill(value_.In(request_));
    std::ranges::copy(key_.In(request_), value_.In(request_).begin());
    return request_;
  }

  std::string_view Continue(std::string_view reply) override {
    check_(reply);
    return {};
  }

  std::string_view written_value() override { return value_.TextIn(request_); }

 private:
  std::string request_;
  Slot key_;
  Slot value_;
  Check check_;
  Random random_;
};

class Objects : public table::Api {
 public:
  explicit Objects(const Options& options) : Api(options), bucket_(options.table + "_objects") {
    if (options.value_bytes < kSomeKey.size()) throw std::runtime_error("an object's value needs room for its key");
  }

  // A bucket needs no creating, and a load overwrites every key that is read.
  void RecreateTable() const final {}

  std::unique_ptr<Operation> NewGet(size_t rows, Columns /*columns*/) const final {
    if (rows > 1) throw std::runtime_error("Riak has no multi-get");
    return NewObjectGet();
  }
  std::unique_ptr<Operation> NewScan() const final { throw std::runtime_error("Riak has no scan"); }

 protected:
  virtual std::unique_ptr<Operation> NewObjectGet() const = 0;

  std::string bucket_;
};

class HttpObjects final : public Objects {
 public:
  using Objects::Objects;

  Connection Connect() const override { return rest::Connect(options_); }

  std::unique_ptr<Operation> NewObjectGet() const override {
    return std::make_unique<Get>(options_, rest::Request("GET", Headers(), Path()), [](std::string_view reply) {
      rest::CheckStatus(reply, rest::kOk);
      return rest::BodyOf(reply);
    });
  }

  std::unique_ptr<Operation> NewPut(size_t /*rows*/, Columns /*columns*/) const override {
    const std::string blank(options_.value_bytes, '\0');
    return std::make_unique<Put>(options_, rest::Request("PUT", Headers(), Path(), rest::kOctets, blank),
                                 [](std::string_view reply) { rest::CheckStatus(reply, rest::kNoContent); });
  }

 private:
  std::string Headers() const { return rest::Headers(options_, "*/*"); }
  std::string Path() const { return fmt::format("/buckets/{}/keys/{}", bucket_, kSomeKey); }
};

// A reply's code is one more than its request's, but for StartTls.
constexpr char kGetCode = 9;
constexpr char kPutCode = 11;
constexpr char kAuthCode = static_cast<char>(253);
constexpr char kStartTlsCode = static_cast<char>(255);

// RpbGetResp has its contents first, and each of those its value.
std::string_view FirstField(std::string_view message) {
  std::string_view found;
  protobuf::ForEachField(message, [&found](const protobuf::Field& field) {
    if (field.number == 1) found = field.bytes;
  });
  return found;
}

class ProtobufObjects final : public Objects {
 public:
  using Objects::Objects;

  Connection Connect() const override {
    Connection connection(options_.endpoint, thrift::FrameSize);
    if (!options_.tls_ca.empty()) MessageIn(connection.Call(Frame(kStartTlsCode)), kStartTlsCode);
    connection.StartTls(options_.tls_ca);
    if (options_.user.empty()) return connection;
    MessageIn(connection.Call(Frame(kAuthCode, Bytes(1, options_.user) + Bytes(2, options_.password))), kAuthCode + 1);
    return connection;
  }

  std::unique_ptr<Operation> NewObjectGet() const override {
    return std::make_unique<Get>(options_, Frame(kGetCode, Location()), [](std::string_view reply) {
      return FirstField(FirstField(MessageIn(reply, kGetCode + 1)));
    });
  }

  std::unique_ptr<Operation> NewPut(size_t /*rows*/, Columns /*columns*/) const override {
    const std::string content = Bytes(2, rest::kOctets) + Bytes(1, std::string(options_.value_bytes, '\0'));
    return std::make_unique<Put>(options_, Frame(kPutCode, Location() + Bytes(4, content)),
                                 [](std::string_view reply) { MessageIn(reply, kPutCode + 1); });
  }

 private:
  std::string Location() const { return Bytes(1, bucket_) + Bytes(2, kSomeKey); }
};

}  // namespace
}  // namespace riak

std::unique_ptr<table::Api> table::NewRiakHttpApi(const Options& options) {
  return std::make_unique<riak::HttpObjects>(options);
}

std::unique_ptr<table::Api> table::NewRiakProtobufApi(const Options& options) {
  return std::make_unique<riak::ProtobufObjects>(options);
}

}  // namespace cellar::bench
