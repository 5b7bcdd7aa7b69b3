#pragma once

#include "base/error.h"
#include "monitor/record.h"
#include "protocol/thrift/call.h"

namespace cellar::thrift {

struct ServiceMethod {
  const Method* method = nullptr;  // Null if neither service has it.
  Service service = Service::kThrift2;
  monitor::Operation* operation = nullptr;
};

ServiceMethod FindMethod(const Envelope& call);

// Answers with the exception that HBase's clients expect of this method.
void ReportFailure(const std::exception_ptr& failure, const ServiceMethod& called, Reply& reply,
                   monitor::Record& record);

}  // namespace cellar::thrift
