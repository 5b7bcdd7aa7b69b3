#include "net/server.h"

#include <pthread.h>
#include <spdlog/spdlog.h>

#include <boost/asio/signal_set.hpp>
#include <list>
#include <thread>

#include "base/bytes.h"
#include "base/error.h"
#include "base/file_limit.h"
#include "monitor/port.h"
#include "net/internal/event_loop.h"
#include "net/taking_turns.h"

namespace cellar::net {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::chrono::seconds kDrainPatience(10);
// An error such as running out of descriptors would otherwise spin.
constexpr std::chrono::milliseconds kAcceptRetryDelay(100);
// Each port may have this many past the limit, so that a flood of one leaves the health check and the others open.
constexpr size_t kPortConnectionsMin = 8;

[[noreturn]] void ThrowCannotListen(const Address& address, const error_code& failure) {
  throw Error(Code::kUnavailable, "cannot listen on {}: {}", address.text(), failure.message());
}

tcp::endpoint EndpointOf(const Address& address) {
  asio::io_context context;
  error_code failure;
  const auto found = tcp::resolver(context).resolve(address.host, std::to_string(address.port), failure);
  if (failure) ThrowCannotListen(address, failure);
  return *found.begin();
}

}  // namespace

bool ListensOnlyToLoopback(const Address& address) { return IsLoopbackHost(EndpointOf(address).address().to_string()); }

// Accepts on the thread that calls Run(), so that busy network threads never delay it.
class Server::Impl {
 public:
  Impl(Options options, const Resources& resources) : options_(options) {
    for (size_t i = 0; i < options.threads; ++i)
      loops_.push_back(std::make_unique<EventLoop>(resources, open_connections_, options.login_timeout));
  }

  Address Listen(monitor::Port& port, const Address& address, Handler handler) {
    handler.serve = [serve = std::move(handler.serve)](Connection& connection, LoginWatch& login) {
      return ServeTakingTurns(connection, login, serve);
    };
    try {
      listeners_.push_back(
          {tcp::acceptor(context_, EndpointOf(address)), asio::steady_timer(context_), port, std::move(handler)});
    } catch (const boost::system::system_error& failure) {
      ThrowCannotListen(address, failure.code());
    }
    const tcp::endpoint bound = listeners_.back().acceptor.local_endpoint();
    Address got{bound.address().to_string(), bound.port()};
    port.address = got.text();
    return got;
  }

  [[nodiscard]] size_t open_connections() const { return open_connections_; }

  void UseTls(const TlsContext& context) {
    // Anybody can ask for a handshake, so together they get only half of the processors.
    if (!handshakes_) handshakes_.emplace((options_.threads + 1) / 2, "cellar-tls");
    for (const auto& loop : loops_) loop->UseTls({context, &*handshakes_});
  }

  void Run(const std::function<void()>& on_stop, const std::function<void()>& on_hangup) {
    std::vector<std::jthread> threads;
    for (const auto& loop : loops_) {
      pthread_setname_np(threads.emplace_back(&EventLoop::Run, loop.get()).native_handle(), "cellar-net");
    }
    for (Listener& listener : listeners_) Accept(listener);
    AwaitHangup(on_hangup);
    signals_.async_wait([this, &on_stop](error_code /*cancelled*/, int /*signal*/) {
      spdlog::info("finishing the calls in progress");
      on_stop();
      is_stopping_ = true;
      hangups_.cancel();
      for (Listener& listener : listeners_) listener.acceptor.close();
    });
    context_.run();
    for (const auto& loop : loops_) loop->Drain(kDrainPatience);
  }

 private:
  struct Listener {
    tcp::acceptor acceptor;
    asio::steady_timer retry;
    monitor::Port& port;
    Handler handler;
  };

  void AwaitHangup(const std::function<void()>& on_hangup) {
    hangups_.async_wait([this, &on_hangup](error_code cancelled, int /*signal*/) {
      if (cancelled || is_stopping_) return;
      on_hangup();
      AwaitHangup(on_hangup);
    });
  }

  void Accept(Listener& listener) {
    if (!listener.acceptor.is_open()) return;
    EventLoop& loop = *loops_[next_loop_++ % loops_.size()];
    listener.acceptor.async_accept(
        loop.context().get_executor(), [this, &listener, &loop](error_code failure, Socket socket) {
          if (failure == asio::error::operation_aborted) return;
          if (failure) {
            LogFailure(failure.message());
            listener.retry.expires_after(kAcceptRetryDelay);
            listener.retry.async_wait([this, &listener](error_code /*cancelled*/) { Accept(listener); });
            return;
          }
          const bool has_its_share = listener.port.counts().open >= kPortConnectionsMin;
          if (has_its_share && IsReservedForStore(socket.native_handle())) {
            Refuse(socket, listener, "the server is near its limit of open files");
          } else if (open_connections_ >= options_.connections_max && has_its_share) {
            Refuse(socket, listener,
                   fmt::format("the server is at the limit of {} connections that --memory and the file limit allow",
                               options_.connections_max));
          } else {
            loop.Adopt(std::move(socket), listener.port, listener.handler);
          }
          Accept(listener);
        });
  }

  static void Refuse(Socket& socket, Listener& listener, std::string_view reason) {
    listener.port.NoteClosing(PeerOf(socket), monitor::Closing::kLimit, reason);
    if (!listener.handler.refusal) return;
    const std::string bytes = listener.handler.refusal(reason);
    ::send(socket.native_handle(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  }

  void LogFailure(const std::string& reason) {
    if (const auto left_out = failure_lines_.Admit()) {
      monitor::Log(monitor::Level::kWarning, "cannot accept connections: " + reason, *left_out);
    }
  }

  Options options_;
  std::atomic<size_t> open_connections_ = 0;
  std::vector<std::unique_ptr<EventLoop>> loops_;
  std::optional<ThreadPool> handshakes_;
  size_t next_loop_ = 0;
  asio::io_context context_{1};
  asio::signal_set signals_{context_, SIGTERM, SIGINT};
  asio::signal_set hangups_{context_, SIGHUP};
  bool is_stopping_ = false;
  std::list<Listener> listeners_;
  monitor::Throttle failure_lines_;
};

Server::Server(Options options, const Resources& resources) : impl_(std::make_unique<Impl>(options, resources)) {}

Server::~Server() = default;

Address Server::Listen(monitor::Port& port, const Address& address, Handler handler) {
  return impl_->Listen(port, address, std::move(handler));
}

void Server::UseTls(const TlsContext& context) { impl_->UseTls(context); }

size_t Server::open_connections() const { return impl_->open_connections(); }

void Server::Run(const std::function<void()>& on_stop, const std::function<void()>& on_hangup) {
  impl_->Run(on_stop, on_hangup);
}

}  // namespace cellar::net
