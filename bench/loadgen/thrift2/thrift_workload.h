#pragma once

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

}  // namespace cellar::bench::thrift2
