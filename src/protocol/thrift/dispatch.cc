#include "protocol/thrift/dispatch.h"

#include <spdlog/spdlog.h>

#include <unordered_map>

#include "base/bytes.h"
#include "model/hbase_error.h"

namespace cellar::thrift {
namespace {

// Decoding more than this would hold up the thread's other connections.
constexpr size_t kQuickDecodeBytesMax = kMiB;

// The methods of one name.
struct Namesakes {
  const Method* thrift1 = nullptr;
  const Method* thrift2 = nullptr;
};

std::unordered_map<std::string_view, Namesakes> IndexMethods() {
  std::unordered_map<std::string_view, Namesakes> index;
  for (const auto table : {Thrift1ReadMethods(), Thrift1WriteMethods(), Thrift1SchemaMethods()}) {
    for (const Method& method : table) index[method.name].thrift1 = &method;
  }
  for (const auto table :
       {Thrift2ReadMethods(), Thrift2WriteMethods(), Thrift2SchemaMethods(), Thrift2ClusterMethods()}) {
    for (const Method& method : table) index[method.name].thrift2 = &method;
  }
  return index;
}

// For a name that both services have, the types of the arguments tell.
bool LooksLikeThrift1(const Envelope& call) {
  const auto& types = call.argument_types;
  if (call.method == "get" || call.method == "mutateRow")
    return types[2] == WireType::kString || types[3] != WireType::kNone;
  if (call.method == "increment" || call.method == "append") return types[1] == WireType::kStruct;
  if (call.method == "checkAndPut") return types[4] == WireType::kNone;
  return types[1] == WireType::kString;
}

std::pair<const Method*, Service> FindMethod(const Envelope& call) {
  static const auto kIndex = IndexMethods();
  const auto entry = kIndex.find(call.method);
  if (entry == kIndex.end()) return {nullptr, Service::kThrift2};
  const auto [thrift1, thrift2] = entry->second;
  if (!thrift2 || (thrift1 && LooksLikeThrift1(call))) return {thrift1, Service::kThrift1};
  return {thrift2, Service::kThrift2};
}

// As the exception that HBase's clients expect. The numbers are the fields in idl/.
void Report(const Error& error, const Method& method, Service service, Reply& reply) {
  const Code code = error.code();
  const bool is_thrift1 = service == Service::kThrift1;
  const bool is_malformed = code == Code::kInvalidArgument || code == Code::kTooLarge;
  if (code == Code::kCorruption || code == Code::kInternal) spdlog::error("{} failed: {}", method.name, error.what());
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
    reply.Fail(Reply::Failure::kInternal, error.what());
  }
}

}  // namespace

Reply& Dispatcher::BeginReply(const Envelope& envelope) {
  if (std::exchange(reply_encoding_, envelope.encoding) != envelope.encoding || !reply_) {
    reply_ = Reply::Make(envelope.encoding, connection_.output());
  }
  reply_->Begin(envelope);
  return *reply_;
}

void Dispatcher::Refuse(const Envelope& envelope, const std::string& reason) {
  Reply& reply = BeginReply(envelope);
  reply.Fail(Reply::Failure::kProtocol, reason);
  reply.End();
}

Task<> Dispatcher::Answer(const Envelope& envelope, Spool& spooled, std::string_view direct) {
  Reply& reply = BeginReply(envelope);
  const std::pair<const Method*, Service> found = FindMethod(envelope);
  const Method* const method = found.first;
  if (!method) {
    reply.Fail(Reply::Failure::kUnknownMethod, "Invalid method name: " + Quoted(envelope.method));
    reply.End();
    co_return;
  }
  if (found.second == Service::kThrift1) client_service_ = Service::kThrift1;

  const net::Resources& resources = connection_.resources();
  const size_t bytes = spooled.size() + direct.size();
  Lease memory(resources.requests);
  bool decoded = false;
  try {
    co_await resources.Admit(memory, bytes, envelope.items);
    if (spooled.file_bytes() != 0) co_await spooled.Load();
    const std::unique_ptr<Invocation> invocation = method->make_invocation();
    const auto decode = [&] {
      DecodeArguments(envelope, spooled.empty() ? direct : spooled.memory(),
                      [&](TProtocol& in) { invocation->Read(in); });
    };
    if (bytes > kQuickDecodeBytesMax) {
      co_await resources.spools.pool.Run(decode);
    } else {
      decode();
    }
    decoded = true;
    spooled.Clear();
    const Call call{services_, connection_, reply, client_service_};
    co_await invocation->Run(call);
  } catch (const Error& error) {
    if (decoded) {
      Report(error, *method, found.second, reply);
    } else {
      reply.Fail(Reply::Failure::kProtocol,
                 fmt::format("cannot read the arguments of {}: {}", method->name, error.what()));
    }
  } catch (const std::exception& failure) {
    Report(Error(Code::kInternal, "internal error: {}", failure.what()), *method, found.second, reply);
  }
  reply.End();
}

}  // namespace cellar::thrift
