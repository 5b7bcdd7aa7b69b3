#include "loadgen/connection.h"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <memory>
#include <stdexcept>

namespace cellar::bench {
namespace {

// Far above any real reply, and below what the start of another protocol's reply reads as.
constexpr size_t kReplyBytesMax = size_t{1} << 30;

using Addresses = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

Addresses Resolve(const std::string& endpoint) {
  const size_t colon = endpoint.rfind(':');
  if (colon == std::string::npos) throw std::runtime_error(fmt::format("'{}' is not HOST:PORT", endpoint));
  std::string host = endpoint.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);

  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* addresses = nullptr;
  if (const int error = getaddrinfo(host.c_str(), endpoint.substr(colon + 1).c_str(), &hints, &addresses)) {
    throw std::runtime_error(fmt::format("cannot resolve {}: {}", endpoint, gai_strerror(error)));
  }
  return {addresses, freeaddrinfo};
}

template <typename Value>
void SetOption(const FileDescriptor& socket, int level, int name, const Value& value) {
  Checked(setsockopt(socket.get(), level, name, &value, sizeof value), "setsockopt");
}

FileDescriptor Connect(const std::string& endpoint) {
  const Addresses addresses = Resolve(endpoint);
  int error = 0;
  for (const addrinfo* address = addresses.get(); address != nullptr; address = address->ai_next) {
    FileDescriptor candidate(Checked(socket(address->ai_family, SOCK_STREAM, 0), "socket"));
    const timeval timeout{.tv_sec = kStallLimit.count(), .tv_usec = 0};
    SetOption(candidate, SOL_SOCKET, SO_SNDTIMEO, timeout);
    SetOption(candidate, SOL_SOCKET, SO_RCVTIMEO, timeout);
    SetOption(candidate, IPPROTO_TCP, TCP_NODELAY, 1);
    if (connect(candidate.get(), address->ai_addr, address->ai_addrlen) == 0) return candidate;
    error = errno;
  }
  throw std::system_error(error, std::generic_category(), "cannot connect to " + endpoint);
}

}  // namespace

Connection::Connection(const std::string& endpoint, Framing framing) : socket_(Connect(endpoint)), framing_(framing) {}

void Connection::StartTls(const std::string& ca_file) {
  if (!ca_file.empty()) tls_.emplace(socket_.get(), ca_file);
}

void Connection::Send(std::string_view request) {
  if (tls_) return tls_->Write(request);
  while (!request.empty()) {
    const ssize_t sent = Checked(send(socket_.get(), request.data(), request.size(), MSG_NOSIGNAL), "cannot send");
    request.remove_prefix(static_cast<size_t>(sent));
  }
}

void Connection::ReadSome() {
  if (received_bytes_ == buffer_.size()) buffer_.resize(2 * buffer_.size());
  const std::span room = std::span(buffer_).subspan(received_bytes_);
  if (tls_) {
    received_bytes_ += tls_->Read(room);
    return;
  }
  const ssize_t count = Checked(recv(socket_.get(), room.data(), room.size(), 0), "no reply came");
  if (count == 0) throw std::runtime_error("the server closed the connection; does it speak this protocol?");
  received_bytes_ += static_cast<size_t>(count);
}

std::optional<std::string_view> Connection::Receive() {
  ReadSome();
  // What TLS has taken from the socket no longer makes that readable.
  while (tls_ && tls_->has_pending()) ReadSome();

  const std::string_view received(buffer_.data(), received_bytes_);
  const std::optional<size_t> reply_bytes = framing_(received);
  if (!reply_bytes) return std::nullopt;
  if (*reply_bytes > kReplyBytesMax) throw std::runtime_error("the server answered in another protocol");
  if (received.size() < *reply_bytes) return std::nullopt;
  if (received.size() > *reply_bytes) throw std::runtime_error("the server sent more than one reply");
  received_bytes_ = 0;
  return received;
}

std::string_view Connection::AwaitReply() {
  while (true) {
    if (const std::optional<std::string_view> reply = Receive()) return *reply;
  }
}

std::string_view Connection::Call(std::string_view request) {
  Send(request);
  return AwaitReply();
}

}  // namespace cellar::bench
