#include "net/internal/event_loop.h"

#include <spdlog/spdlog.h>

#include <boost/asio/post.hpp>

namespace cellar::net {

void EventLoop::Run() {
  Executor* const previous = MakeCurrent(this);
  context_.run();
  MakeCurrent(previous);
}

void EventLoop::Post(std::function<void()> work) { boost::asio::post(context_, std::move(work)); }

void EventLoop::Adopt(Socket socket, const Handler& handler) {
  ++open_connections_;
  boost::asio::post(context_,
                    [this, adopted = std::move(socket), &handler]() mutable { Serve(std::move(adopted), handler); });
}

Detached EventLoop::Serve(Socket socket, const Handler& handler) {
  std::optional<SocketConnection> connection;
  try {
    connections_.insert(&connection.emplace(std::move(socket), resources_));
    co_await handler(*connection);
    co_await connection->Finish();
  } catch (const Disconnected&) {
    spdlog::debug("a client left in the middle of a call");
  } catch (const boost::system::system_error& failure) {
    spdlog::debug("a connection broke: {}", failure.what());
  } catch (const std::exception& failure) {
    spdlog::warn("closing a connection: {}", failure.what());
  }
  if (connection) connections_.erase(&*connection);
  --open_connections_;
  StopIfDrained();
}

void EventLoop::Drain(std::chrono::seconds patience) {
  Post([this, patience] {
    draining_ = true;
    for (SocketConnection* connection : connections_) connection->Drain();
    drain_deadline_.expires_after(patience);
    drain_deadline_.async_wait([this](boost::system::error_code /*cancelled*/) {
      for (SocketConnection* connection : connections_) connection->Abort();
    });
    StopIfDrained();
  });
}

void EventLoop::StopIfDrained() {
  if (!draining_ || !connections_.empty()) return;
  drain_deadline_.cancel();
  running_.reset();
}

}  // namespace cellar::net
