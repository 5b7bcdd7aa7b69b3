#pragma once

#include <memory>

#include "net/credentials.h"

struct ssl_ctx_st;  // NOLINT(readability-identifier-naming): OpenSSL's.

namespace cellar::net {

// Loaded certificates, and the settings of TLS. Copies share them, and any thread may use them.
class TlsContext {
 public:
  // These read the files, and throw kInvalidArgument. A server with authorities asks clients for a certificate, and
  // lets in those that have none.
  static TlsContext ForServer(const TlsFiles& files);
  static TlsContext ForClient(const TlsFiles& files);

  [[nodiscard]] ssl_ctx_st* get() const { return context_.get(); }

 private:
  explicit TlsContext(const TlsFiles& files);

  std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace cellar::net
