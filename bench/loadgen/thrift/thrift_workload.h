#pragma once

#include "loadgen/options.h"
#include "loadgen/thrift/reply.h"
#include "loadgen/thrift/table.h"
#include "loadgen/workload.h"

namespace cellar::bench::thrift {

class ThriftWorkload : public Workload {
 public:
  explicit ThriftWorkload(const Options& options) : options_(options) {}

  Connection Connect() const final { return thrift::Connect(options_); }

 protected:
  const Options& options() const { return options_; }

 private:
  const Options& options_;
};

}  // namespace cellar::bench::thrift
