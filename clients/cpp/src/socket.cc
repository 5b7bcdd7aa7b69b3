#include "socket.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <system_error>

#include "cellar/errors.h"

namespace cellar::internal {
namespace {

using apache::thrift::transport::TTransportException;
using std::chrono::milliseconds;

[[noreturn]] void Fail(int error) { throw TTransportException(std::system_category().message(error)); }

void FailUnlessTransient() {
  if (errno != EINTR && errno != EAGAIN) Fail(errno);
}

bool IsPort(std::string_view text) {
  uint16_t port = 0;
  const char* rest = std::from_chars(text.data(), text.data() + text.size(), port).ptr;
  return rest == text.data() + text.size() && port != 0;
}

}  // namespace

Address Address::Parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || colon == 0 || !IsPort(text.substr(colon + 1))) {
    throw Refused("the server address '" + std::string(text) + "' is not HOST:PORT");
  }
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return {std::string(text), std::string(host), std::string(text.substr(colon + 1))};
}

bool Address::is_loopback() const {
  in_addr v4{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  return host == "localhost" || host == "::1";
}

Socket::Socket(const Address& address, milliseconds timeout) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const int status = getaddrinfo(address.host.c_str(), address.port.c_str(), &hints, &found);
  if (status != 0) throw TTransportException(gai_strerror(status));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);

  for (const addrinfo* target = found;; target = target->ai_next) {
    try {
      AllowTime(timeout);
      Connect(*target);
      return;
    } catch (const TTransportException&) {
      ::close(descriptor_);
      if (target->ai_next == nullptr) throw;
    }
  }
}

Socket::~Socket() { ::close(descriptor_); }

void Socket::Connect(const addrinfo& target) {
  descriptor_ = socket(target.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (descriptor_ < 0) Fail(errno);
  const int on = 1;
  setsockopt(descriptor_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (connect(descriptor_, target.ai_addr, target.ai_addrlen) != 0 && errno != EINPROGRESS) Fail(errno);
  Await(POLLOUT);
  int error = 0;
  socklen_t size = sizeof error;
  getsockopt(descriptor_, SOL_SOCKET, SO_ERROR, &error, &size);
  if (error != 0) Fail(error);
}

void Socket::StartTls(SSL_CTX& context, const std::string& host) {
  tls_.emplace(context, host, std::bind_front(&Socket::Receive, this), std::bind_front(&Socket::Send, this));
}

// The cap, 24 days, keeps milliseconds::max() from overflowing the clock and poll's argument.
void Socket::AllowTime(milliseconds timeout) { deadline_ = Clock::now() + std::min(timeout, milliseconds(INT_MAX)); }

bool Socket::IsQuiet() const {
  pollfd watched{descriptor_, POLLIN, 0};
  return poll(&watched, 1, 0) == 0;
}

void Socket::Await(short event) const {
  pollfd watched{descriptor_, event, 0};
  while (true) {
    const milliseconds left = std::chrono::ceil<milliseconds>(deadline_ - Clock::now());
    if (left.count() <= 0) throw TTransportException("timed out");
    const int ready = poll(&watched, 1, static_cast<int>(left.count()));
    if (ready > 0) return;
    if (ready < 0) FailUnlessTransient();
  }
}

uint32_t Socket::read(uint8_t* buffer, uint32_t size) {
  return static_cast<uint32_t>(tls_ ? tls_->Read({buffer, size}) : Receive({buffer, size}));
}

void Socket::write(const uint8_t* bytes, uint32_t size) {
  if (tls_) {
    tls_->Write({bytes, size});
  } else {
    Send({bytes, size});
  }
}

size_t Socket::Receive(std::span<uint8_t> buffer) const {
  while (true) {
    Await(POLLIN);
    const ssize_t received = recv(descriptor_, buffer.data(), buffer.size(), 0);
    if (received > 0) return received;
    if (received == 0) throw TTransportException("the server closed the connection");
    FailUnlessTransient();
  }
}

void Socket::Send(std::span<const uint8_t> bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes = bytes.subspan(sent);
    } else {
      FailUnlessTransient();
      Await(POLLOUT);
    }
  }
}

}  // namespace cellar::internal
