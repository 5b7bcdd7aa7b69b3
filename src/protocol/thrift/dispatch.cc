#include "protocol/thrift/dispatch.h"

#include <algorithm>

#include "base/bytes.h"
#include "protocol/thrift/rows.h"

namespace cellar::thrift {
namespace {

// Decoding more than this would hold up the thread's other connections.
constexpr size_t kQuickDecodeBytesMax = kMiB;
constexpr size_t kWaitingWritesMax = 128;

// What an append returns can be far larger than its request.
bool HasLargeResult(const RowWrite& write) {
  return std::ranges::count(write.changes, ChangeKind::kAppend, &Change::kind) != 0;
}

}  // namespace

Reply& Dispatcher::ReplyIn(Encoding encoding) {
  std::unique_ptr<Reply>& reply = replies_.at(static_cast<size_t>(encoding));
  if (!reply) reply = Reply::Make(encoding, connection_.output());
  return *reply;
}

Task<> Dispatcher::Refuse(const Envelope& envelope, Reply::Failure failure, Error reason) {
  monitor::Record record(connection_.client());
  const ServiceMethod called = FindMethod(envelope);
  if (called.method) record.Name(*called.operation);
  record.Fail(reason);
  co_await Settle();
  Reply& reply = ReplyIn(envelope.encoding);
  reply.Begin(envelope);
  if (called.method && IsDenial(reason.code())) {
    ReportFailure(std::make_exception_ptr(reason), called, reply, record);
  } else {
    reply.Fail(failure, reason.what());
  }
  reply.End();
}

Task<> Dispatcher::Accept(const Envelope& envelope, Spool& spooled, std::string_view direct) {
  const ServiceMethod called = FindMethod(envelope);
  if (!called.method) {
    const Error unknown(Code::kUnsupported, "Invalid method name: {}", Public(Quoted(envelope.method)));
    co_await Refuse(envelope, Reply::Failure::kUnknownMethod, unknown);
    co_return;
  }
  if (called.service == Service::kThrift1) client_service_ = Service::kThrift1;

  monitor::Record record(connection_.client());
  record.Name(*called.operation);
  Lease memory(connection_.resources().requests);
  co_await connection_.resources().Admit(memory, spooled.size() + direct.size(), envelope.items);
  const std::unique_ptr<Invocation> invocation = called.method->make_invocation();
  std::optional<Error> unreadable;
  try {
    co_await Decode(envelope, spooled, direct, *invocation);
  } catch (const Error& error) {
    unreadable = Error(error.code(), "cannot read the arguments of {}: {}", Public(called.method->name), error.what());
  }
  if (unreadable) {
    record.Dismiss();
    co_await Refuse(envelope, Reply::Failure::kProtocol, *unreadable);
    co_return;
  }
  record.SetSubject(invocation->table());
  co_await Carry(envelope, called, *invocation, record);
  // A write's memory is accounted for only while the lease lasts.
  if (memory.bytes() != 0) co_await Settle();
}

Task<> Dispatcher::Decode(const Envelope& envelope, Spool& spooled, std::string_view direct, Invocation& invocation) {
  if (spooled.file_bytes() != 0) co_await spooled.Load();
  const std::string_view message = spooled.empty() ? direct : spooled.memory();
  const auto decode = [&] { DecodeArguments(envelope, message, [&](TProtocol& in) { invocation.Read(in); }); };
  if (message.size() > kQuickDecodeBytesMax) {
    co_await connection_.resources().spools.pool.Run(decode);
  } else {
    decode();
  }
  spooled.Clear();
}

Task<> Dispatcher::Carry(const Envelope& envelope, const ServiceMethod& called, Invocation& invocation,
                         monitor::Record& record) {
  const Call call{services_, connection_, ReplyIn(envelope.encoding), client_service_};
  std::optional<Invocation::Plan> plan;
  std::exception_ptr failure;
  try {
    if (called.method->name != "cellarLogIn") services_.caller.RequireLogin();
    plan.emplace(invocation.Prepare(call));
    if (const auto* row_call = std::get_if<RowCall>(&*plan)) Validate(row_call->write);
  } catch (...) {
    failure = std::current_exception();
  }
  if (!failure && std::holds_alternative<RowCall>(*plan)) {
    auto& row_call = std::get<RowCall>(*plan);
    WaitingWrite waiting{envelope, called, row_call.returns, std::move(record)};
    co_await Queue(std::move(waiting), row_call);
    co_return;
  }
  if (!waiting_.empty()) co_await Settle();
  call.reply.Begin(envelope);
  try {
    Task<>* const task = failure ? nullptr : &std::get<Task<>>(*plan);
    if (task) co_await std::move(*task);
  } catch (...) {
    failure = std::current_exception();
  }
  if (failure) ReportFailure(failure, called, call.reply, record);
  call.reply.End();
}

Task<> Dispatcher::Queue(WaitingWrite waiting, RowCall& row_call) {
  if (!waiting_.empty() && waiting_table_ != row_call.table) co_await Settle();
  waiting_table_ = std::move(row_call.table);
  waiting_.push_back(std::move(waiting));
  waiting_writes_.push_back(std::move(row_call.write));
  if (waiting_.size() == kWaitingWritesMax || HasLargeResult(waiting_writes_.back())) co_await Settle();
}

Task<> Dispatcher::Settle() {
  if (waiting_.empty()) co_return;
  std::vector<WaitingWrite> waiting = std::exchange(waiting_, {});
  std::vector<RowWrite> writes = std::exchange(waiting_writes_, {});
  const std::vector<WriteResult> results = co_await services_.tables.WriteEach(*waiting_table_, writes);
  for (size_t i = 0; i < waiting.size(); ++i) {
    const Call call{services_, connection_, ReplyIn(waiting[i].envelope.encoding), client_service_};
    call.reply.Begin(waiting[i].envelope);
    try {
      ReturnWriteResult(call, waiting[i].returns, writes[i].row, results[i]);
    } catch (...) {
      ReportFailure(std::current_exception(), waiting[i].called, call.reply, waiting[i].record);
    }
    call.reply.End();
  }
}

}  // namespace cellar::thrift
