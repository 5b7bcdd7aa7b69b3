#include "engine/hbase/master.h"

#include <absl/random/random.h>

#include "hbase_rpc.pb.h"

namespace cellar::hbase {
namespace {

constexpr int kProcedureUnknown = 0;
constexpr int kProcedureFinished = 2;
// A table of thousands of regions takes minutes to create or disable.
constexpr std::chrono::minutes kProcedureTimeout(10);

template <typename Command>
std::string CommandOf(std::string subject) {
  thread_local absl::BitGen random;
  Command command;
  command.set_subject(std::move(subject));
  command.set_nonce_group(absl::Uniform<uint64_t>(random) | 1);
  command.set_nonce(absl::Uniform<uint64_t>(random) | 1);
  return command.SerializeAsString();
}

}  // namespace

Task<> Master::Attempt(std::string_view method, const Message& request, Message& response, Deadline deadline) {
  if (!address_) address_ = co_await cluster_.registry().FindMaster(deadline);
  const net::Address address = *address_;
  try {
    const Request call{method, request, deadline};
    co_await cluster_.connections().Call(address, Service::kMaster, call, response);
  } catch (const Setback&) {
    address_.reset();
    throw;
  }
}

Task<> Master::Ask(std::string_view method, const Message& request, Message& response, Deadline deadline) {
  co_await Persist(cluster_.loop(), deadline, [&] { return Attempt(method, request, response, deadline); });
}

Task<> Master::Run(std::string_view method, std::string subject, std::optional<std::string> second_field) {
  // A message keeps the fields that it does not know.
  pb::Empty request;
  request.ParseFromString(second_field ? CommandOf<pb::LongCommand>(std::move(subject)) + *second_field
                                       : CommandOf<pb::ShortCommand>(std::move(subject)));
  const Deadline deadline = cluster_.NewDeadline();
  Attempts attempts(cluster_.loop(), deadline);
  bool may_have_started = false;
  try {
    pb::Procedure procedure;
    while (!procedure.has_id()) {
      std::optional<Setback> failure;
      try {
        co_await Attempt(method, request, procedure, deadline);
        if (!procedure.has_id()) ThrowMalformedReply("a procedure");
      } catch (const Setback& setback) {
        may_have_started |= setback.may_have_run();
        failure = setback;
      }
      if (failure) co_await attempts.BackOff(*failure);
    }
    may_have_started = true;
    co_await AwaitEnd(procedure);
  } catch (const Error& error) {
    if (error.code() != Code::kUnavailable || !may_have_started) throw;
    throw Error(Code::kOutcomeUnknown, "HBase may or may not make the change: {}", error.what());
  }
}

Task<> Master::AwaitEnd(const Message& procedure) {
  constexpr Clock::duration kPauseMin = std::chrono::milliseconds(10);
  const Deadline start = Clock::now();
  pb::ProcedureResult result;
  while (result.state() != kProcedureFinished) {
    const Clock::duration elapsed = Clock::now() - start;
    if (elapsed > kProcedureTimeout) throw Error(Code::kUnavailable, "the master is still working on it");
    co_await cluster_.loop().Sleep(std::max(kPauseMin, elapsed / 32));
    co_await Ask("getProcedureResult", procedure, result, cluster_.NewDeadline());
    if (result.state() == kProcedureUnknown) throw Error(Code::kUnavailable, "the master has forgotten it");
  }
  if (!result.has_failure()) co_return;
  const pb::Pair& exception = result.failure().exception();
  try {
    std::rethrow_exception(FailureOf(exception.name(), exception.value()));
  } catch (const Setback& setback) {
    throw Error(Code::kRefused, "{}", setback.what());
  }
}

}  // namespace cellar::hbase
