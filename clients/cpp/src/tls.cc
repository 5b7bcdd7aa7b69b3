#include "tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <thrift/transport/TTransportException.h>

#include <algorithm>
#include <array>
#include <climits>
#include <system_error>

#include "cellar/errors.h"
#include "failure.h"

namespace cellar::internal {
namespace {

using apache::thrift::transport::TTransportException;

constexpr size_t kRecordBytes = 16 << 10;

std::string TakeReason() {
  const unsigned long first = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(first)) return std::system_category().message(ERR_GET_REASON(first));
  const char* const reason = ERR_reason_error_string(first);
  return reason ? reason : "the server closed the connection";
}

void RequireLoaded(int result, const std::string& path) {
  if (result != 1) throw Refused("cannot use '" + path + "' for TLS: " + TakeReason());
}

}  // namespace

std::shared_ptr<SSL_CTX> LoadTls(const TlsOptions& options) {
  if (!options.enabled && options.ca_file.empty() && options.certificate_file.empty()) return nullptr;
  ERR_clear_error();
  std::shared_ptr<SSL_CTX> owner(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  SSL_CTX* const context = owner.get();
  if (!context) throw Refused("cannot start OpenSSL: " + TakeReason());
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  // A library must not ask for a passphrase on the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });
  if (options.ca_file.empty()) {
    SSL_CTX_set_default_verify_paths(context);
  } else {
    RequireLoaded(SSL_CTX_load_verify_file(context, options.ca_file.c_str()), options.ca_file);
  }
  if (const std::string& certificate = options.certificate_file; !certificate.empty()) {
    const std::string& key = options.key_file.empty() ? certificate : options.key_file;
    RequireLoaded(SSL_CTX_use_certificate_chain_file(context, certificate.c_str()), certificate);
    RequireLoaded(SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM), key);
    RequireLoaded(SSL_CTX_check_private_key(context), key);
  }
  return owner;
}

Tls::Tls(SSL_CTX& context, const std::string& host, Receive receive, Send send)
    : ssl_(SSL_new(&context), SSL_free), receive_(std::move(receive)), send_(std::move(send)) {
  SSL* const ssl = ssl_.get();
  if (!ssl || SSL_set1_host(ssl, host.c_str()) != 1) throw TTransportException("cannot start TLS: " + TakeReason());
  SSL_set_hostflags(ssl, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  // OpenSSL keeps an address apart, and only a name may be announced.
  if (X509_VERIFY_PARAM_get0_host(SSL_get0_param(ssl), 0)) SSL_set_tlsext_host_name(ssl, host.c_str());
  SSL_set_bio(ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  try {
    Drive([ssl] { return SSL_connect(ssl); });
  } catch (const TTransportException&) {
    const long verdict = SSL_get_verify_result(ssl);
    if (verdict == X509_V_OK) throw;
    throw Failure(Failure::kDenied,
                  host + ": its TLS certificate is refused: " + X509_verify_cert_error_string(verdict));
  }
}

int Tls::Drive(const std::function<int()>& step) {
  std::array<uint8_t, kRecordBytes + 256> transit;
  while (true) {
    ERR_clear_error();
    const int result = step();
    const int state = SSL_get_error(ssl_.get(), result);
    for (int made = 0; (made = BIO_read(SSL_get_wbio(ssl_.get()), transit.data(), transit.size())) > 0;) {
      send_(std::span(transit).first(made));
    }
    if (state == SSL_ERROR_NONE) return result;
    if (state != SSL_ERROR_WANT_READ) throw TTransportException("TLS: " + TakeReason());
    const size_t received = receive_(transit);
    BIO_write(SSL_get_rbio(ssl_.get()), transit.data(), static_cast<int>(received));
  }
}

size_t Tls::Read(std::span<uint8_t> buffer) {
  const int size = static_cast<int>(std::min<size_t>(buffer.size(), INT_MAX));
  return Drive([&] { return SSL_read(ssl_.get(), buffer.data(), size); });
}

void Tls::Write(std::span<const uint8_t> bytes) {
  while (!bytes.empty()) {
    const int size = static_cast<int>(std::min(bytes.size(), kRecordBytes));
    bytes = bytes.subspan(Drive([&] { return SSL_write(ssl_.get(), bytes.data(), size); }));
  }
}

}  // namespace cellar::internal
