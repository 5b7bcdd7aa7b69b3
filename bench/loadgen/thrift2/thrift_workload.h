#pragma once

#include <memory>
#include <utility>

#include "loadgen/options.h"
#include "loadgen/thrift2/reply.h"
#include "loadgen/workload.h"

namespace cellar::bench::thrift2 {

class ThriftWorkload : public Workload {
 public:
  explicit ThriftWorkload(Options options) : options_(std::move(options)) {}

  Framing framing() const final { return FrameSize; }

 protected:
  const Options& options() const { return options_; }

 private:
  Options options_;
};

// A workload whose clients are all alike, with nothing to prepare or verify.
template <typename ClientType>
class UniformWorkload final : public ThriftWorkload {
 public:
  using ThriftWorkload::ThriftWorkload;

  std::unique_ptr<Client> NewClient(size_t /*index*/) override { return std::make_unique<ClientType>(options()); }
};

}  // namespace cellar::bench::thrift2
