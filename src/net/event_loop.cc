#include "net/internal/event_loop.h"

#include <boost/asio/post.hpp>

#include "base/error.h"
#include "monitor/port.h"
#include "net/long_heads.h"
#include "net/wrong_port.h"

namespace cellar::net {
namespace {

using monitor::Closing;

constexpr int kLooksPerLoginTimeout = 10;

Task<> ServeIfRightPort(SocketConnection& connection, const Handler& handler, LoginWatch& login) {
  const bool has_input = co_await connection.AwaitFirstRequest();
  if (!has_input) co_return;
  if (const auto wrong = WrongProtocol(connection.client().port().name(), connection.input())) {
    connection.NoteClosing(Closing::kWrongProtocol, *wrong);
  } else {
    co_await handler.serve(connection, login);
  }
}

}  // namespace

std::string PeerOf(const Socket& socket) {
  boost::system::error_code gone;
  const auto peer = socket.remote_endpoint(gone);
  return gone ? "a client that has gone" : Address{peer.address().to_string(), peer.port()}.text();
}

void EventLoop::Run() {
  Executor* const previous = MakeCurrent(this);
  if (login_timeout_) KeepClosingStrangers(*login_timeout_);
  KeepLongHeadsMoving();
  context_.run();
  MakeCurrent(previous);
}

void EventLoop::Post(std::function<void()> work) { boost::asio::post(context_, std::move(work)); }

void EventLoop::Adopt(Socket socket, monitor::Port& port, const Handler& handler) {
  ++open_connections_;
  boost::asio::post(context_, [this, adopted = std::move(socket), &port, &handler]() mutable {
    Serve(std::move(adopted), port, handler);
  });
}

Detached EventLoop::Serve(Socket socket, monitor::Port& port, const Handler& handler) {
  monitor::Client client(port, PeerOf(socket));
  std::optional<SocketConnection> connection;
  const auto note = [&](Closing closing, std::string_view reason) {
    connection ? connection->NoteClosing(closing, reason) : client.NoteClosing(closing, reason);
  };
  try {
    SocketConnection& opened = connection.emplace(std::move(socket), resources_, client, tls_setup_);
    const auto is_known = [&handler, &opened] { return handler.knows(opened.channel()); };
    LoginWatch& login = connections_.try_emplace(&opened, is_known).first->second;
    co_await ServeIfRightPort(opened, handler, login);
    co_await opened.Finish();
  } catch (const Disconnected&) {
    note(Closing::kClientLeft, "the client left in the middle of a call");
  } catch (const boost::system::system_error& failure) {
    // A reset between calls, which is how many health checks end, loses nothing.
    if (failure.code() != boost::asio::error::not_connected) note(Closing::kClientLeft, failure.code().message());
  } catch (const Error& error) {
    note(Closing::kFault, error.for_log());
  } catch (const std::exception& failure) {
    note(Closing::kFault, failure.what());
  }
  if (connection) connections_.erase(&*connection);
  --open_connections_;
  StopIfDrained();
}

// One timer for all, so that a connection has none to set and cancel.
void EventLoop::KeepClosingStrangers(std::chrono::seconds timeout) {
  next_look_for_strangers_.expires_after(std::chrono::milliseconds(timeout) / kLooksPerLoginTimeout);
  next_look_for_strangers_.async_wait([this, timeout](boost::system::error_code /*cancelled*/) {
    if (draining_) return;
    const auto now = LoginWatch::Clock::now();
    for (auto& [connection, login] : connections_) {
      if (login.TimeAsStranger(now) < timeout) continue;
      connection->Abort(Closing::kDenied, fmt::format("nobody logged in within {} s", timeout.count()));
    }
    KeepClosingStrangers(timeout);
  });
}

void EventLoop::KeepLongHeadsMoving() {
  next_look_at_long_heads_.expires_after(LongHeadTurn::kLookInterval);
  next_look_at_long_heads_.async_wait([this](boost::system::error_code /*cancelled*/) {
    if (draining_) return;
    KeepLongHeadsMoving();
    if (!LongHeadTurn::IsInDemand()) return;
    for (const auto& [connection, login] : connections_) {
      if (!LongHeadTurn::LookForOverstay(connection->client())) continue;
      connection->Abort(Closing::kLimit, "its HTTP head is long and its client slow, and others wait for that memory");
    }
  });
}

void EventLoop::UseTls(const TlsSetup& setup) {
  Post([this, setup] { tls_setup_ = setup; });
}

void EventLoop::Drain(std::chrono::seconds patience) {
  Post([this, patience] {
    draining_ = true;
    next_look_for_strangers_.cancel();
    next_look_at_long_heads_.cancel();
    for (const auto& [connection, login] : connections_) connection->Drain();
    drain_deadline_.expires_after(patience);
    drain_deadline_.async_wait([this](boost::system::error_code /*cancelled*/) {
      for (const auto& [connection, login] : connections_) {
        connection->Abort(Closing::kShutdown, "the server is stopping, and its call did not finish in time");
      }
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
