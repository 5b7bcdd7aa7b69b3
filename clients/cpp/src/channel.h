#pragma once

#include <functional>
#include <memory>
#include <type_traits>

#include "cellar/options.h"
#include "failure.h"
#include "fields.h"
#include "socket.h"

namespace cellar::internal {

// Thrift calls on one socket, one at a time. Everything throws Failure.
class Channel {
 public:
  // Without TLS `tls` is null.
  Channel(const Address& address, const ClientOptions& options, SSL_CTX* tls);

  template <typename Result = void, typename... Arguments>
  Result Call(const std::string& method, const Arguments&... arguments) {
    Send(method, [&](TProtocol& out) { WriteArguments(out, arguments...); });
    if constexpr (std::is_void_v<Result>) {
      Receive(method, TType::T_VOID, {});
    } else {
      Result result{};
      Receive(method, Field<Result>::kType, [&](TProtocol& in) { Field<Result>::Read(in, result); });
      return result;
    }
  }

  // For a call that returns a list, which `read_list` takes as it arrives.
  template <typename... Arguments>
  void Stream(const std::string& method, const std::function<void(TProtocol&)>& read_list,
              const Arguments&... arguments) {
    Send(method, [&](TProtocol& out) { WriteArguments(out, arguments...); });
    Receive(method, TType::T_LIST, read_list);
  }
  // So that the time which a streamed reply's reader spends does not count against the server.
  void RestartTimeout() { socket_->AllowTime(timeout_); }

  void set_timeout(std::chrono::milliseconds timeout) { timeout_ = timeout; }
  // Decides what `canRetry` means: HBase sets it on its own timeouts too, after which a write may have applied.
  void set_is_cellar(bool is_cellar) { is_cellar_ = is_cellar; }

  // After a failure that another connection or server might not have. No more calls may be made.
  [[nodiscard]] bool failed() const { return failed_; }
  [[nodiscard]] bool IsOpen() const { return socket_->IsQuiet(); }

 private:
  using Transfer = std::function<void(TProtocol&)>;

  void Send(const std::string& method, const Transfer& write_arguments);
  void Receive(const std::string& method, TType result_type, const Transfer& read_result);
  void ReadReply(const std::string& method, TType result_type, const Transfer& read_result);
  [[nodiscard]] Failure ReadApplicationException();
  [[nodiscard]] Failure ReadIoError();
  [[nodiscard]] Failure Broken(Failure::Kind kind, const std::string& reason);

  std::string server_;
  std::chrono::milliseconds timeout_;
  std::shared_ptr<Socket> socket_;
  std::shared_ptr<apache::thrift::transport::TTransport> transport_;
  std::unique_ptr<TProtocol> protocol_;
  uint32_t sequence_ = 0;
  bool is_cellar_ = false;
  bool failed_ = false;
};

}  // namespace cellar::internal
