#include "protocol/thrift/methods.h"

#include <unordered_map>

#include "model/hbase_error.h"
#include "monitor/operation.h"

namespace cellar::thrift {
namespace {

// The methods of one name.
struct Namesakes {
  ServiceMethod thrift1;
  ServiceMethod thrift2;
};

std::unordered_map<std::string_view, Namesakes> IndexMethods() {
  std::unordered_map<std::string_view, Namesakes> index;
  for (const auto table : {Thrift1ReadMethods(), Thrift1WriteMethods(), Thrift1SchemaMethods()}) {
    for (const Method& method : table) {
      index[method.name].thrift1 = {&method, Service::kThrift1, &monitor::OperationNamed("thrift1", method.name)};
    }
  }
  for (const auto table :
       {Thrift2ReadMethods(), Thrift2WriteMethods(), Thrift2SchemaMethods(), Thrift2ClusterMethods()}) {
    for (const Method& method : table) {
      index[method.name].thrift2 = {&method, Service::kThrift2, &monitor::OperationNamed("thrift2", method.name)};
    }
  }
  return index;
}

const auto kIndex = IndexMethods();

// For a name that both services have, the types of the arguments tell.
bool LooksLikeThrift1(const Envelope& call) {
  const auto& types = call.argument_types;
  if (call.method == "get" || call.method == "mutateRow")
    return types[2] == WireType::kString || types[3] != WireType::kNone;
  if (call.method == "increment" || call.method == "append") return types[1] == WireType::kStruct;
  if (call.method == "checkAndPut") return types[4] == WireType::kNone;
  return types[1] == WireType::kString;
}

// The numbers are the fields in idl/.
void Report(const Error& error, const Method& method, Service service, Reply& reply) {
  const Code code = error.code();
  const bool is_thrift1 = service == Service::kThrift1;
  const bool is_malformed = code == Code::kInvalidArgument || code == Code::kTooLarge;
  if (code == Code::kScannerNotFound && method.throws_illegal_argument) {
    reply.Throw(2, fmt::format("{}: {}", is_thrift1 ? "scanner ID is invalid" : "Invalid scanner Id", error.what()),
                {});
  } else if (is_thrift1 && is_malformed && method.throws_illegal_argument) {
    reply.Throw(2, error.what(), {});
  } else if (code == Code::kTableExists && method.throws_already_exists) {
    reply.Throw(3, error.what(), {});
  } else if (method.throws_io_error) {
    reply.Throw(1, HBaseMessage(error), code == Code::kUnavailable);
  } else {
    reply.Fail(Reply::Failure::kInternal, IsDenial(code) ? HBaseMessage(error) : error.what());
  }
}

}  // namespace

ServiceMethod FindMethod(const Envelope& call) {
  const auto entry = kIndex.find(call.method);
  if (entry == kIndex.end()) return {};
  const auto& [thrift1, thrift2] = entry->second;
  return !thrift2.method || (thrift1.method && LooksLikeThrift1(call)) ? thrift1 : thrift2;
}

void ReportFailure(const std::exception_ptr& failure, const ServiceMethod& called, Reply& reply,
                   monitor::Record& record) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception& thrown) {
    const Error error = AsError(thrown);
    record.Fail(error);
    Report(error, *called.method, called.service, reply);
  }
}

}  // namespace cellar::thrift
