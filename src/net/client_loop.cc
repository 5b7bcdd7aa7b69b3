#include "net/client_loop.h"

#include <pthread.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <mutex>
#include <shared_mutex>
#include <thread>

#include "base/error.h"
#include "net/internal/tls_session.h"

namespace cellar::net {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

size_t Checked(const Completion& completion) {
  if (completion.failure == asio::error::eof) throw Error(Code::kUnavailable, "the connection was closed");
  if (completion.failure) throw Error(Code::kUnavailable, "{}", completion.failure.message());
  return completion.bytes;
}

class SocketStream final : public Stream {
 public:
  SocketStream(asio::io_context& context, const Credentials& credentials)
      : resolver_(context), socket_(context.get_executor()) {
    if (credentials.uses_tls()) tls_files_ = credentials.files;
  }

  Task<> Connect(const Address& address) override {
    tcp::resolver::results_type endpoints;
    Operation resolve([&](auto handler) {
      resolver_.async_resolve(address.host, std::to_string(address.port),
                              [&endpoints, handler](error_code failure, const tcp::resolver::results_type& found) {
                                endpoints = found;
                                handler(failure);
                              });
    });
    Checked(co_await resolve);
    if (closed_) Checked({asio::error::operation_aborted});
    Operation connect([&](auto handler) {
      asio::async_connect(socket_, endpoints,
                          [handler](error_code failure, const tcp::endpoint&) { handler(failure); });
    });
    Checked(co_await connect);
    error_code failure;
    Checked({socket_.set_option(tcp::no_delay(true), failure)});
    EnableKeepalive(socket_.native_handle());
    // Only now, as loading the authorities costs far more than finding a server down.
    if (tls_files_) co_await tls_.emplace(socket_, TlsContext::ForClient(*tls_files_)).Connect(address.host);
  }

  Task<size_t> Read(std::span<char> buffer) override {
    if (tls_) co_return Checked(co_await tls_->Read(buffer));
    Operation read([&](auto handler) { socket_.async_read_some(asio::buffer(buffer.data(), buffer.size()), handler); });
    co_return Checked(co_await read);
  }

  Task<> Write(std::string_view bytes) override {
    if (tls_) {
      Checked(co_await tls_->Write(bytes));
      co_return;
    }
    Operation write([&](auto handler) { asio::async_write(socket_, asio::buffer(bytes), handler); });
    Checked(co_await write);
  }

  void Close() override {
    closed_ = true;
    resolver_.cancel();
    error_code ignored;
    std::ignore = socket_.close(ignored);
  }

 private:
  tcp::resolver resolver_;
  Socket socket_;
  std::optional<TlsFiles> tls_files_;
  std::optional<TlsSession> tls_;
  bool closed_ = false;
};

}  // namespace

struct ClientLoop::Impl {
  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> running{context.get_executor()};
  std::thread thread;
  // Asio may still be waking the thread after the posted work has run, and that work may let the loop be destroyed.
  std::shared_mutex posting;
};

ClientLoop::ClientLoop(const char* thread_name) : impl_(std::make_unique<Impl>()) {
  impl_->thread = std::thread([this] {
    MakeCurrent(this);
    impl_->context.run();
  });
  pthread_setname_np(impl_->thread.native_handle(), thread_name);
}

ClientLoop::~ClientLoop() {
  Stop();
  const std::lock_guard last_post_has_returned(impl_->posting);
}

void ClientLoop::Stop() {
  impl_->context.stop();
  if (impl_->thread.joinable()) impl_->thread.join();
}

void ClientLoop::Post(std::function<void()> work) {
  const std::shared_lock lock(impl_->posting);
  asio::post(impl_->context, std::move(work));
}

void ClientLoop::At(Clock::time_point time, std::function<void()> work) {
  const auto timer = std::make_shared<asio::steady_timer>(impl_->context, time);
  timer->async_wait([timer, due = std::move(work)](error_code /*never_cancelled*/) { due(); });
}

Task<> ClientLoop::SleepUntil(Clock::time_point time) {
  if (time <= Clock::now()) co_return;
  Operation sleep([&](auto handler) { At(time, handler); });
  co_await sleep;
}

std::unique_ptr<Stream> ClientLoop::NewStream(const Credentials& credentials) {
  return std::make_unique<SocketStream>(impl_->context, credentials);
}

}  // namespace cellar::net
