#include "channel.h"

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include <climits>
#include <optional>

#include "wire_types.h"

namespace cellar::internal {
namespace {

namespace thrift = apache::thrift;
using thrift::TApplicationException;
using thrift::protocol::TMessageType;
using thrift::transport::TBufferBase;

constexpr uint32_t kBufferBytes = 16 << 10;
// The most that an idle connection keeps of the memory that its largest frame took.
constexpr uint32_t kKeptFrameBytes = 1 << 20;

// HBase's word for a write that its gateway repeated, and whose first attempt may have applied.
constexpr std::string_view kGatewaySentTwice = "org.apache.hadoop.hbase.exceptions.OperationConflictException";

// The fields of a reply.
constexpr int16_t kResult = 0;
constexpr int16_t kIoError = 1;
constexpr int16_t kUnknownScanner = 2;

}  // namespace

Channel::Channel(const Address& address, const ClientOptions& options, SSL_CTX* tls)
    : server_(address.text), timeout_(options.call_timeout) {
  try {
    socket_ = std::make_shared<Socket>(address, options.connect_timeout);
    if (tls) socket_->StartTls(*tls, address.host);
  } catch (const thrift::TException& error) {
    throw Broken(Failure::kBusy, error.what());
  }
  // Thrift's default limits are below the size of a reply that Cellar may send.
  const auto limits = std::make_shared<thrift::TConfiguration>(INT_MAX, INT_MAX);
  std::shared_ptr<TBufferBase> buffer;
  if (options.framed) {
    buffer = std::make_shared<thrift::transport::TFramedTransport>(socket_, kBufferBytes, kKeptFrameBytes, limits);
  } else {
    buffer = std::make_shared<thrift::transport::TBufferedTransport>(socket_, kBufferBytes, limits);
  }
  if (options.compact) {
    protocol_ = std::make_unique<thrift::protocol::TCompactProtocolT<TBufferBase>>(buffer);
  } else {
    protocol_ = std::make_unique<thrift::protocol::TBinaryProtocolT<TBufferBase>>(buffer, 0, 0, /*strict_read=*/true,
                                                                                  /*strict_write=*/true);
  }
  transport_ = std::move(buffer);
}

void Channel::Send(const std::string& method, const Transfer& write_arguments) {
  try {
    socket_->AllowTime(timeout_);
    protocol_->writeMessageBegin(method, TMessageType::T_CALL, static_cast<int32_t>(++sequence_));
    write_arguments(*protocol_);
    protocol_->writeMessageEnd();
    transport_->flush();
  } catch (const std::exception& error) {
    // The call's last byte never left, so no server can carry it out.
    throw Broken(Failure::kBusy, "sending " + method + ": " + error.what());
  }
}

void Channel::Receive(const std::string& method, TType result_type, const Transfer& read_result) {
  try {
    ReadReply(method, result_type, read_result);
  } catch (const Failure&) {
    throw;
  } catch (const std::exception& error) {
    throw Broken(Failure::kUnanswered, "awaiting the reply to " + method + ": " + error.what());
  }
}

void Channel::ReadReply(const std::string& method, TType result_type, const Transfer& read_result) {
  TProtocol& in = *protocol_;
  std::string name;
  TMessageType message_type{};
  int32_t sequence = 0;
  in.readMessageBegin(name, message_type, sequence);
  if (name != method || static_cast<uint32_t>(sequence) != sequence_) throw thrift::TException("it is another call's");

  std::optional<Failure> failure;
  bool answered = result_type == TType::T_VOID;
  if (message_type == TMessageType::T_EXCEPTION) {
    failure = ReadApplicationException();
  } else {
    in.readStructBegin(name);
    TType type{};
    int16_t id = 0;
    for (in.readFieldBegin(name, type, id); type != TType::T_STOP; in.readFieldBegin(name, type, id)) {
      if (id == kResult && type == result_type && read_result) {
        read_result(in);
        answered = true;
      } else if (id == kIoError && type == TType::T_STRUCT) {
        failure = ReadIoError();
      } else {
        in.skip(type);
        if (id == kUnknownScanner) failure = Failure(Failure::kBusy, server_ + ": the scanner has expired");
      }
      in.readFieldEnd();
    }
    in.readStructEnd();
  }
  in.readMessageEnd();
  transport_->readEnd();
  if (failure) throw Failure(*failure);
  if (!answered) throw thrift::TException("it has no result");
}

Failure Channel::ReadApplicationException() {
  TApplicationException error;
  error.read(protocol_.get());
  if (error.getType() == TApplicationException::UNKNOWN_METHOD) return {Failure::kUnknownMethod, error.what()};
  const bool unread = error.getType() == TApplicationException::PROTOCOL_ERROR;
  return Broken(unread ? Failure::kRefused : Failure::kServerFault, error.what());
}

Failure Channel::ReadIoError() {
  wire::TIOError error;
  error.read(protocol_.get());
  if (error.message.starts_with("AccessDeniedException")) return {Failure::kDenied, error.message};
  if (is_cellar_) {
    if (error.canRetry) return Broken(Failure::kBusy, error.message);
    if (error.message.starts_with("OutcomeUnknownException")) return Broken(Failure::kUnanswered, error.message);
    if (error.message.starts_with("TokenExpiredException") || error.message.starts_with("TokenFromFutureException")) {
      return {Failure::kMistimed, error.message};
    }
  } else if (!error.__isset.canRetry || error.message.starts_with(kGatewaySentTwice)) {
    // Older gateways do not say what kind of error it is.
    return {Failure::kServerFault, error.message};
  } else if (error.canRetry) {
    return Broken(Failure::kUnanswered, error.message);
  }
  return {Failure::kRefused, error.message};
}

Failure Channel::Broken(Failure::Kind kind, const std::string& reason) {
  failed_ = true;
  return {kind, server_ + ": " + reason};
}

}  // namespace cellar::internal
