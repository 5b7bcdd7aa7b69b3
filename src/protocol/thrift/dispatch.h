#pragma once

#include <optional>
#include <vector>

#include "protocol/thrift/methods.h"

namespace cellar::thrift {

// Answers the calls of one connection, in order, for whichever service each belongs to.
class Dispatcher {
 public:
  Dispatcher(net::Connection& connection, UserServices& services) : connection_(connection), services_(services) {}

  // Takes a complete call, whose bytes are those in `spooled`, which is cleared, or else `direct`. Its reply or error
  // goes to the connection's output. A write to one row may wait for more of its kind, until Settle().
  Task<> Accept(const Envelope& envelope, Spool& spooled, std::string_view direct);
  // Answers a call that will not be carried out.
  Task<> Refuse(const Envelope& envelope, Reply::Failure failure, Error reason);

  Caller& caller() { return services_.caller; }

  // Carries out and answers the writes that are waiting. Call this before waiting for the client.
  Task<> Settle();

 private:
  struct WaitingWrite {
    Envelope envelope;
    ServiceMethod called;
    RowCall::Returns returns;
    monitor::Record record;
  };

  Task<> Decode(const Envelope& envelope, Spool& spooled, std::string_view direct, Invocation& invocation);
  Task<> Carry(const Envelope& envelope, const ServiceMethod& called, Invocation& invocation, monitor::Record& record);
  Task<> Queue(WaitingWrite waiting, RowCall& row_call);
  Reply& ReplyIn(Encoding encoding);

  net::Connection& connection_;
  UserServices& services_;
  // By encoding, made when first needed.
  std::array<std::unique_ptr<Reply>, 2> replies_;
  Service client_service_ = Service::kThrift2;

  std::optional<TableName> waiting_table_;
  std::vector<WaitingWrite> waiting_;
  std::vector<RowWrite> waiting_writes_;
};

}  // namespace cellar::thrift
