#include "loadgen/tls.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <cerrno>
#include <stdexcept>

namespace cellar::bench {
namespace {

void Require(bool has_worked, std::string_view failure) {
  if (has_worked) return;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  throw std::runtime_error(fmt::format("{}: {}", failure, reason != nullptr ? reason : "a system call failed"));
}

SSL* NewSession(const std::string& ca_file) {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  Require(SSL_CTX_load_verify_file(context.get(), ca_file.c_str()) == 1, "cannot read " + ca_file);
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  // One recv for a record, not one for its header and another for the rest.
  SSL_CTX_set_read_ahead(context.get(), 1);
  SSL_CTX_clear_mode(context.get(), SSL_MODE_AUTO_RETRY);
  return SSL_new(context.get());
}

}  // namespace

Tls::Tls(int socket, const std::string& ca_file) : session_(NewSession(ca_file), SSL_free) {
  Require(SSL_set_fd(session_.get(), socket) == 1 && SSL_connect(session_.get()) == 1, "the TLS handshake failed");
}

void Tls::Write(std::string_view bytes) {
  size_t written = 0;
  Require(SSL_write_ex(session_.get(), bytes.data(), bytes.size(), &written) == 1, "cannot send");
}

size_t Tls::Read(std::span<char> room) {
  size_t count = 0;
  errno = 0;
  if (SSL_read_ex(session_.get(), room.data(), room.size(), &count) == 1) return count;
  const bool has_timed_out = errno == EAGAIN;
  Require(!has_timed_out && SSL_get_error(session_.get(), 0) == SSL_ERROR_WANT_READ, "no reply came");
  return 0;
}

bool Tls::has_pending() const { return SSL_has_pending(session_.get()) == 1; }

}  // namespace cellar::bench
