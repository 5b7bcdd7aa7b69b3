#include "net/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/error.h"
#include "net/internal/tls_session.h"

namespace cellar::net {
namespace {

void RequireLoaded(int result, std::string_view what, const std::string& path) {
  if (result == 1) return;
  throw Error(Code::kInvalidArgument, "cannot use {} as {}: {}", Quoted(path), what, TakeTlsError());
}

}  // namespace

TlsContext::TlsContext(const TlsFiles& files) : context_(SSL_CTX_new(TLS_method()), SSL_CTX_free) {
  if (!context_) throw Error(Code::kInternal, "cannot start OpenSSL: {}", TakeTlsError());
  SSL_CTX_set_min_proto_version(get(), TLS1_2_VERSION);
  // Every protocol here marks the ends of its messages, so a stream that is cut short cannot pass for a whole one.
  SSL_CTX_set_options(get(), SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(get(), SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_read_ahead(get(), 1);
  // The default would ask on the terminal, and wait.
  SSL_CTX_set_default_passwd_cb(get(), [](char*, int, int, void*) { return -1; });
  ERR_clear_error();
  if (!files.ca.empty()) {
    RequireLoaded(SSL_CTX_load_verify_file(get(), files.ca.c_str()), "authorities' PEM certificates", files.ca);
    SSL_CTX_set_verify(get(), SSL_VERIFY_PEER, nullptr);
  }
  if (files.certificate.empty()) return;
  RequireLoaded(SSL_CTX_use_certificate_chain_file(get(), files.certificate.c_str()), "a PEM certificate",
                files.certificate);
  const std::string& key = files.key.empty() ? files.certificate : files.key;
  constexpr std::string_view kKey = "the certificate's PEM key, which must have no passphrase";
  RequireLoaded(SSL_CTX_use_PrivateKey_file(get(), key.c_str(), SSL_FILETYPE_PEM), kKey, key);
  RequireLoaded(SSL_CTX_check_private_key(get()), kKey, key);
}

TlsContext TlsContext::ForServer(const TlsFiles& files) {
  TlsContext server(files);
  // Connections last, so resuming them would save little, and it would let a client in on an expired certificate.
  SSL_CTX_set_session_cache_mode(server.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(server.get(), SSL_OP_NO_TICKET | SSL_OP_CIPHER_SERVER_PREFERENCE);
  SSL_CTX_set_num_tickets(server.get(), 0);
  SSL_CTX_set_cipher_list(server.get(), "ECDHE+AESGCM:ECDHE+CHACHA20");
  // With their names a client offers only a certificate that can pass.
  if (!files.ca.empty()) SSL_CTX_set_client_CA_list(server.get(), SSL_load_client_CA_file(files.ca.c_str()));
  return server;
}

TlsContext TlsContext::ForClient(const TlsFiles& files) {
  TlsContext client(files);
  if (files.ca.empty()) SSL_CTX_set_default_verify_paths(client.get());
  SSL_CTX_set_verify(client.get(), SSL_VERIFY_PEER, nullptr);
  return client;
}

}  // namespace cellar::net
