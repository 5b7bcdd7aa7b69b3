// What a protocol implements to have the workloads on rows: loads, gets, puts, scans and YCSB's mixes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "loadgen/connection.h"
#include "loadgen/options.h"

namespace cellar::bench::table {

// The numbers of data rows.
using Rows = std::span<const uint64_t>;

// One or more calls that read or write some rows, on one connection. It is used again and again.
class Operation {
 public:
  virtual ~Operation() = default;

  // Returns the first request. `rows` stays valid until the operation is over.
  virtual std::string_view Begin(Rows rows) = 0;

  // Checks a reply, and returns the next request, or none if it is over.
  virtual std::string_view Continue(std::string_view reply) = 0;

  // Of a put: one value of its last call, as it was sent.
  virtual std::string_view written_value() { return {}; }
};

enum class Columns { kAll, kOne };

// Whatever a protocol lacks throws.
class Api {
 public:
  explicit Api(const Options& options) : options_(options) {}
  virtual ~Api() = default;

  // With TLS and a login, if the options ask for them.
  virtual Connection Connect() const = 0;

  virtual void RecreateTable() const = 0;
  virtual size_t rows_per_put_max() const { return 1; }

  // These are for that many rows at a time. A put's values are new each time, so that compression gains nothing.
  virtual std::unique_ptr<Operation> NewGet(size_t rows, Columns columns) const = 0;
  virtual std::unique_ptr<Operation> NewPut(size_t rows, Columns columns) const = 0;

  // Reads any number of consecutive rows, and runs backwards if they descend.
  virtual std::unique_ptr<Operation> NewScan() const = 0;

 protected:
  const Options& options_;
};

std::unique_ptr<Api> NewThrift1Api(const Options& options);
std::unique_ptr<Api> NewThrift2Api(const Options& options);
std::unique_ptr<Api> NewRestApi(const Options& options);
std::unique_ptr<Api> NewRiakHttpApi(const Options& options);
std::unique_ptr<Api> NewRiakProtobufApi(const Options& options);

}  // namespace cellar::bench::table
