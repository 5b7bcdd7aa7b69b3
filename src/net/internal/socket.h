#pragma once

#include <netinet/tcp.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <coroutine>

namespace cellar::net {

// Naming the executor's type spares every operation a type-erased copy of it.
using Socket = boost::asio::basic_stream_socket<boost::asio::ip::tcp, boost::asio::io_context::executor_type>;

struct Completion {
  boost::system::error_code failure;
  size_t bytes = 0;
};

// Awaits the Asio operation that `start` begins with the handler it is given.
template <typename Start>
class Operation : public std::suspend_always {
 public:
  explicit Operation(Start start) : start_(start) {}

  void await_suspend(std::coroutine_handle<> task) {
    start_([this, task](boost::system::error_code failure = {}, size_t bytes = 0) {
      completion_ = {failure, bytes};
      task.resume();
    });
  }
  [[nodiscard]] Completion await_resume() const { return completion_; }

 private:
  Start start_;
  Completion completion_;
};

// There is no idle timeout, so this is what frees the connection of a peer that has vanished.
inline void EnableKeepalive(int socket) {
  const auto set = [socket](int level, int option, int value) {
    ::setsockopt(socket, level, option, &value, sizeof(value));
  };
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 120);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 30);
  set(IPPROTO_TCP, TCP_KEEPCNT, 4);
}

}  // namespace cellar::net
