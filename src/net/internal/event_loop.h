#pragma once

#include <atomic>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <unordered_map>

#include "base/executor.h"
#include "net/internal/socket_connection.h"
#include "net/server.h"

namespace cellar::net {

// The address of the other end, for logs.
std::string PeerOf(const Socket& socket);

// One network thread and its connections.
class EventLoop final : public Executor {
 public:
  EventLoop(const Resources& resources, std::atomic<size_t>& open_connections,
            std::optional<std::chrono::seconds> login_timeout)
      : resources_(resources), open_connections_(open_connections), login_timeout_(login_timeout) {}

  boost::asio::io_context& context() { return context_; }

  // Returns after Drain(), once every connection has ended.
  void Run();

  // These are callable from any thread.
  void Post(std::function<void()> work) override;
  void Adopt(Socket socket, monitor::Port& port, const Handler& handler);
  void UseTls(const TlsSetup& setup);
  void Drain(std::chrono::seconds patience);

 private:
  Detached Serve(Socket socket, monitor::Port& port, const Handler& handler);
  void KeepClosingStrangers(std::chrono::seconds timeout);
  void KeepLongHeadsMoving();
  void StopIfDrained();

  const Resources& resources_;
  std::atomic<size_t>& open_connections_;
  std::optional<std::chrono::seconds> login_timeout_;
  boost::asio::io_context context_{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> running_{context_.get_executor()};
  boost::asio::steady_timer drain_deadline_{context_};
  boost::asio::steady_timer next_look_for_strangers_{context_};
  boost::asio::steady_timer next_look_at_long_heads_{context_};
  std::unordered_map<SocketConnection*, LoginWatch> connections_;
  std::optional<TlsSetup> tls_setup_;
  bool draining_ = false;
};

}  // namespace cellar::net
