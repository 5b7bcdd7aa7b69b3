#pragma once

#include <openssl/types.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "cellar/options.h"

namespace cellar::internal {

// Null if the options ask for no TLS. Throws Refused for a file that cannot be used.
std::shared_ptr<SSL_CTX> LoadTls(const TlsOptions& options);

// TLS over any two functions that move bytes. It lets their exceptions through, and throws TTransportException.
class Tls {
 public:
  using Receive = std::function<size_t(std::span<uint8_t>)>;
  using Send = std::function<void(std::span<const uint8_t>)>;

  // Makes the handshake. Throws Failure if the server's certificate is not a trusted one for `host`.
  Tls(SSL_CTX& context, const std::string& host, Receive receive, Send send);

  size_t Read(std::span<uint8_t> buffer);
  void Write(std::span<const uint8_t> bytes);

 private:
  // Repeats a call of OpenSSL's until it has had the bytes that it needs, and sends those that it makes.
  int Drive(const std::function<int()>& step);

  std::unique_ptr<SSL, void (*)(SSL*)> ssl_;
  Receive receive_;
  Send send_;
};

}  // namespace cellar::internal
