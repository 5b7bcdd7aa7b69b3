#pragma once

#include <netdb.h>
#include <thrift/transport/TVirtualTransport.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "tls.h"

namespace cellar::internal {

using Clock = std::chrono::steady_clock;

struct Address {
  // From HOST:PORT or [IPV6]:PORT. Throws Refused.
  static Address Parse(std::string_view text);

  // By its name alone.
  [[nodiscard]] bool is_loopback() const;

  std::string text;
  std::string host;
  std::string port;
};

// A TCP connection that throws TTransportException. Thrift's own TSocket prints its failures to the program's stderr,
// and restarts its timeout at every byte.
class Socket final : public apache::thrift::transport::TVirtualTransport<Socket> {
 public:
  Socket(const Address& address, std::chrono::milliseconds timeout);
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() override;

  // As Tls's constructor.
  void StartTls(SSL_CTX& context, const std::string& host);
  // For all the reads and writes that follow, together.
  void AllowTime(std::chrono::milliseconds timeout);
  // False if the peer has closed the connection, or sent something unasked.
  [[nodiscard]] bool IsQuiet() const;

  uint32_t read(uint8_t* buffer, uint32_t size);
  void write(const uint8_t* bytes, uint32_t size);

 private:
  void Connect(const addrinfo& target);
  void Await(short event) const;
  [[nodiscard]] size_t Receive(std::span<uint8_t> buffer) const;
  void Send(std::span<const uint8_t> bytes) const;

  int descriptor_ = -1;
  Clock::time_point deadline_;
  std::optional<Tls> tls_;
};

}  // namespace cellar::internal
