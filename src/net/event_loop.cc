#include "net/internal/event_loop.h"

#include <boost/asio/post.hpp>

#include "monitor/port.h"
#include "net/wrong_port.h"

namespace cellar::net {
namespace {

using monitor::Closing;

Task<> ServeIfRightPort(SocketConnection& connection, const Handler& handler) {
  const bool has_input = co_await connection.AwaitFirstRequest();
  if (!has_input) co_return;
  if (const auto wrong = WrongProtocol(connection.client().port().name(), connection.input())) {
    connection.client().NoteClosing(Closing::kWrongProtocol, *wrong);
  } else {
    co_await handler(connection);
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
  try {
    connections_.insert(&connection.emplace(std::move(socket), resources_, client, certificate_));
    co_await ServeIfRightPort(*connection, handler);
    co_await connection->Finish();
  } catch (const Disconnected&) {
    if (out_of_patience_) {
      client.NoteClosing(Closing::kShutdown, "the server is stopping, and its call did not finish in time");
    } else {
      client.NoteClosing(Closing::kClientLeft, "the client left in the middle of a call");
    }
  } catch (const boost::system::system_error& failure) {
    // A reset between calls, which is how many health checks end, loses nothing.
    if (failure.code() != boost::asio::error::not_connected) {
      client.NoteClosing(Closing::kClientLeft, failure.code().message());
    }
  } catch (const Error& error) {
    client.NoteClosing(Closing::kFault, error.for_log());
  } catch (const std::exception& failure) {
    client.NoteClosing(Closing::kFault, failure.what());
  }
  if (connection) connections_.erase(&*connection);
  --open_connections_;
  StopIfDrained();
}

void EventLoop::UseTls(const TlsContext& context) {
  Post([this, context] { certificate_ = context; });
}

void EventLoop::Drain(std::chrono::seconds patience) {
  Post([this, patience] {
    draining_ = true;
    for (SocketConnection* connection : connections_) connection->Drain();
    drain_deadline_.expires_after(patience);
    drain_deadline_.async_wait([this](boost::system::error_code /*cancelled*/) {
      out_of_patience_ = true;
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
