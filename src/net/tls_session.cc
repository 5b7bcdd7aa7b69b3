#include "net/internal/tls_session.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <boost/asio/post.hpp>

#include "base/error.h"
#include "base/ip_address.h"

namespace cellar::net {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

// Its values are OpenSSL's packed errors.
class TlsCategory final : public boost::system::error_category {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
 public:
  [[nodiscard]] const char* name() const noexcept override { return "tls"; }
  [[nodiscard]] std::string message(int value) const override {
    const auto packed = static_cast<unsigned>(value);
    if (ERR_SYSTEM_ERROR(packed)) return std::system_category().message(ERR_GET_REASON(packed));
    const char* const reason = ERR_reason_error_string(packed);
    return reason ? reason : "OpenSSL gives no reason";
  }
};

error_code TakeFailure() {
  static const TlsCategory kCategory;
  const auto first = static_cast<int>(ERR_get_error());
  ERR_clear_error();
  return {first == 0 ? 1 : first, kCategory};
}

int DescriptorOf(BIO* bio) { return static_cast<Socket*>(BIO_get_data(bio))->native_handle(); }

int Transferred(BIO* bio, ssize_t bytes, int direction) {
  BIO_clear_retry_flags(bio);
  if (bytes < 0 && (errno == EAGAIN || errno == EINTR)) BIO_set_flags(bio, direction | BIO_FLAGS_SHOULD_RETRY);
  return static_cast<int>(bytes);
}

// OpenSSL's own raises SIGPIPE, and would go on using the number of a descriptor that Asio has closed.
const BIO_METHOD* SocketMethod() {
  static const BIO_METHOD* const kMethod = [] {
    BIO_METHOD* const method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "asio");
    BIO_meth_set_read(method, [](BIO* bio, char* out, int size) {
      return Transferred(bio, ::recv(DescriptorOf(bio), out, size, MSG_DONTWAIT), BIO_FLAGS_READ);
    });
    BIO_meth_set_write(method, [](BIO* bio, const char* bytes, int size) {
      return Transferred(bio, ::send(DescriptorOf(bio), bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL), BIO_FLAGS_WRITE);
    });
    // It asks about the end only after a read that failed for good.
    BIO_meth_set_ctrl(method, [](BIO*, int command, long, void*) -> long {
      return command == BIO_CTRL_FLUSH || command == BIO_CTRL_EOF ? 1 : 0;
    });
    return method;
  }();
  return kMethod;
}

}  // namespace

std::string TakeTlsError() { return TakeFailure().message(); }

TlsSession::TlsSession(Socket& socket, const TlsContext& context)
    : socket_(socket), ssl_(SSL_new(context.get()), SSL_free) {
  BIO* const bio = ssl_ ? BIO_new(SocketMethod()) : nullptr;
  if (!bio) throw Error(Code::kUnavailable, "cannot start TLS: {}", TakeTlsError());
  BIO_set_data(bio, &socket);
  BIO_set_init(bio, 1);
  SSL_set_bio(ssl_.get(), bio, bio);
}

Task<> TlsSession::Accept(ThreadPool& threads) {
  SSL_set_accept_state(ssl_.get());
  return Handshake(&threads);
}

void TlsSession::AbandonAccept() {
  is_abandoned_ = true;
  ::shutdown(socket_.native_handle(), SHUT_RDWR);
}

Task<> TlsSession::Connect(const std::string& host) {
  SSL_set_connect_state(ssl_.get());
  SSL_set_hostflags(ssl_.get(), X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  // It takes an address too.
  if (SSL_set1_host(ssl_.get(), host.c_str()) != 1) {
    throw Error(Code::kUnavailable, "no certificate can be checked against {}", Quoted(host));
  }
  if (!IpAddress::Parse(host)) SSL_set_tlsext_host_name(ssl_.get(), host.c_str());
  return Handshake(nullptr);
}

Task<> TlsSession::Handshake(ThreadPool* threads) {
  std::optional<Obstacle> obstacle;
  const std::function<void()> advance = [&] {
    if (is_abandoned_) return;
    ERR_clear_error();
    const int result = SSL_do_handshake(ssl_.get());
    obstacle = result == 1 ? std::nullopt : std::optional(ObstacleOf(result));
  };
  error_code failure;
  while (!failure) {
    if (threads) {
      co_await threads->Run(advance);
    } else {
      advance();
    }
    if (is_abandoned_) obstacle = Obstacle{asio::error::eof};
    if (!obstacle) co_return;
    failure = co_await AwaitProgress(*obstacle);
  }
  if (const long verdict = SSL_get_verify_result(ssl_.get()); verdict != X509_V_OK) {
    throw Error(Code::kUnavailable, "its TLS certificate is refused: {}",
                Public(X509_verify_cert_error_string(verdict)));
  }
  throw Error(Code::kUnavailable, "the TLS handshake failed: {}",
              Public(failure == asio::error::eof ? "the connection was closed" : failure.message()));
}

TlsSession::Obstacle TlsSession::ObstacleOf(int result) const {
  const int state = SSL_get_error(ssl_.get(), result);
  if (state == SSL_ERROR_ZERO_RETURN || state == SSL_ERROR_SYSCALL) return {asio::error::eof};
  if (state != SSL_ERROR_WANT_READ && state != SSL_ERROR_WANT_WRITE) return {TakeFailure()};
  return {{}, state == SSL_ERROR_WANT_READ ? Socket::wait_read : Socket::wait_write};
}

Task<error_code> TlsSession::AwaitProgress(Obstacle obstacle) {
  if (obstacle.failure) co_return obstacle.failure;
  Operation wait([this, event = obstacle.event](auto handler) { socket_.async_wait(event, handler); });
  const Completion waited = co_await wait;
  co_return waited.failure;
}

Task<Completion> TlsSession::Read(std::span<char> buffer) {
  // Even with bytes at hand this goes through the event loop, so that one peer cannot keep the thread to itself.
  Operation turn([this](auto handler) {
    if (has_input() || SSL_get_shutdown(ssl_.get()) != 0) {
      asio::post(socket_.get_executor(), handler);
    } else {
      socket_.async_wait(Socket::wait_read, handler);
    }
  });
  Completion read = co_await turn;
  while (!read.failure) {
    read.bytes = ReadWithoutWaiting(buffer);
    if (read.bytes != 0) break;
    read.failure = co_await AwaitProgress(ObstacleOf(0));
  }
  co_return read;
}

size_t TlsSession::ReadWithoutWaiting(std::span<char> buffer) {
  size_t bytes = 0;
  ERR_clear_error();
  return SSL_read_ex(ssl_.get(), buffer.data(), buffer.size(), &bytes) == 1 ? bytes : 0;
}

Task<Completion> TlsSession::Write(std::string_view bytes, std::function<void()> on_full) {
  Completion written;
  while (!written.failure && !bytes.empty()) {
    ERR_clear_error();
    if (SSL_write_ex(ssl_.get(), bytes.data(), bytes.size(), &written.bytes) == 1) break;
    const Obstacle obstacle = ObstacleOf(0);
    if (!obstacle.failure) on_full();
    written.failure = co_await AwaitProgress(obstacle);
  }
  co_return written;
}

bool TlsSession::has_input() const { return SSL_has_pending(ssl_.get()) == 1; }

void TlsSession::Shutdown() {
  SSL_shutdown(ssl_.get());
  ERR_clear_error();
}

std::string TlsSession::PeerName() const {
  const X509* const certificate = SSL_get0_peer_certificate(ssl_.get());
  if (!certificate || SSL_get_verify_result(ssl_.get()) != X509_V_OK) return {};
  const X509_NAME* const subject = X509_get_subject_name(certificate);
  const int place = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
  if (place < 0 || X509_NAME_get_index_by_NID(subject, NID_commonName, place) >= 0) return {};
  unsigned char* text = nullptr;
  const int size = ASN1_STRING_to_UTF8(&text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, place)));
  std::string name(text, text + std::max(size, 0));
  OPENSSL_free(text);
  return name;
}

}  // namespace cellar::net
