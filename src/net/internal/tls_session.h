#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/thread_pool.h"
#include "net/internal/socket.h"
#include "net/tls.h"

struct ssl_st;  // NOLINT(readability-identifier-naming): OpenSSL's.

namespace cellar::net {

// TLS on a socket. OpenSSL reads and writes it directly and Asio only waits, since Asio's own stream would keep 68 KiB
// of buffers for every idle connection. One read and one write may be in progress at a time.
class TlsSession {
 public:
  TlsSession(Socket& socket, const TlsContext& context);

  // These throw kUnavailable. The server's certificate must be for `host`.
  Task<> Connect(const std::string& host);
  // It computes on `threads`, so the socket must stay open until it ends.
  Task<> Accept(ThreadPool& threads);
  // Makes it fail soon, without the computing that is still to do.
  void AbandonAccept();

  // At least one byte, or a failure, which is `eof` at the end.
  Task<Completion> Read(std::span<char> buffer);
  // Calls `on_full` before each wait for the socket.
  Task<Completion> Write(std::string_view bytes, std::function<void()> on_full = [] {});
  // What has arrived, if anything.
  size_t ReadWithoutWaiting(std::span<char> buffer);
  // Whether bytes have been taken from the socket and not yet read.
  [[nodiscard]] bool has_input() const;
  // Tells the peer that no more will be written, if that takes no waiting.
  void Shutdown();

  // The common name of the peer's verified certificate. Empty unless there is exactly one.
  [[nodiscard]] std::string PeerName() const;

 private:
  // What a call that did not succeed waits for, unless it has failed for good.
  struct Obstacle {
    boost::system::error_code failure;
    Socket::wait_type event = Socket::wait_read;
  };

  Task<> Handshake(ThreadPool* threads);
  // Only on the thread whose call returned `result`.
  [[nodiscard]] Obstacle ObstacleOf(int result) const;
  // Waits until the call is worth repeating, or gives why it never will be.
  Task<boost::system::error_code> AwaitProgress(Obstacle obstacle);

  Socket& socket_;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> ssl_;
  std::atomic<bool> is_abandoned_ = false;
};

// The reason for this thread's last failure in OpenSSL, which is then forgotten.
std::string TakeTlsError();

}  // namespace cellar::net
