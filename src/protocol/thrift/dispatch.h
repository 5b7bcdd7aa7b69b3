#pragma once

#include "protocol/thrift/call.h"

namespace cellar::thrift {

// Answers the calls of one connection, for whichever service each belongs to.
class Dispatcher {
 public:
  Dispatcher(net::Connection& connection, Services& services) : connection_(connection), services_(services) {}

  // Carries out a complete call and adds its reply, or its error, to the connection's output. The call's bytes are
  // those in `spooled`, which is cleared, or else `direct`.
  Task<> Answer(const Envelope& envelope, Spool& spooled, std::string_view direct);
  // Answers a call that will not be carried out.
  void Refuse(const Envelope& envelope, const std::string& reason);

 private:
  Reply& BeginReply(const Envelope& envelope);

  net::Connection& connection_;
  Services& services_;
  std::unique_ptr<Reply> reply_;
  Encoding reply_encoding_ = Encoding::kBinary;
  Service client_service_ = Service::kThrift2;
};

}  // namespace cellar::thrift
