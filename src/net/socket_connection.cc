#include "net/internal/socket_connection.h"

#include <absl/cleanup/cleanup.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <array>
#include <bit>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "base/bytes.h"
#include "base/error.h"
#include "base/race_check.h"
#include "net/taking_turns.h"

namespace cellar::net {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

// A connection waits with the small buffer, and has the large one only while bytes keep coming.
constexpr size_t kSmallBufferBytes = 2 * kKiB;
constexpr size_t kLargeBufferBytes = 256 * kKiB;

// Most calls of a client that has finished sending end before this, and it is never probed.
constexpr std::chrono::seconds kProbeDelay(1);

// The type of a handshake's record. No plain protocol starts with it: as a length it would be over every limit.
constexpr char kTlsFirstByte = 0x16;
constexpr size_t kTlsRecordBytes = 16 * kKiB;

// The kernel would hold megabytes for each client that does not read. Bytes on their way do not count.
using UnsentBytesMax = asio::detail::socket_option::integer<IPPROTO_TCP, TCP_NOTSENT_LOWAT>;
constexpr int kUnsentBytesMax = 128 * kKiB;
// A client that sends all its calls before it reads would hang on that, so a few may have more.
constexpr int kPipelinedBytesMax = 4 * kMiB;

Budget& PipelinedBytes() {
  static Budget budget(size_t{4} * kPipelinedBytesMax);
  return budget;
}

IpAddress IpAddressOf(const asio::ip::address& address) {
  const auto v6 = address.is_v4() ? asio::ip::make_address_v6(asio::ip::v4_mapped, address.to_v4()) : address.to_v6();
  return {v6.to_bytes()};
}

Task<> DisconnectInTurn() {
  co_await AwaitTurn();
  throw Disconnected();
}

}  // namespace

SocketConnection::SocketConnection(Socket socket, const Resources& resources, monitor::Client& client,
                                   const std::optional<TlsSetup>& tls_setup)
    : socket_(std::move(socket)),
      resources_(resources),
      client_(client),
      tls_setup_(tls_setup),
      channel_{IpAddressOf(socket_.remote_endpoint().address())},
      output_(resources.spools),
      buffer_lease_(resources.spools.memory),
      pipelined_lease_(PipelinedBytes()) {
  socket_.non_blocking(true);
  socket_.set_option(asio::ip::tcp::no_delay(true));
  socket_.set_option(UnsentBytesMax(kUnsentBytesMax));
  EnableKeepalive(socket_.native_handle());
  Resize(kSmallBufferBytes);
}

Task<bool> SocketConnection::AwaitFirstRequest() {
  if (tls_setup_) {
    char first = 0;
    Operation peek(
        [&](auto handler) { socket_.async_receive(asio::buffer(&first, 1), Socket::message_peek, handler); });
    awaiting_request_ = true;
    const Completion peeked = co_await peek;
    awaiting_request_ = false;
    bool is_ready = !peeked.failure;
    if (is_ready && first == kTlsFirstByte) is_ready = co_await Handshake();
    if (!is_ready) {
      co_await AwaitTurn();
      co_return false;
    }
  }
  co_return co_await AwaitRequest();
}

Task<> SocketConnection::StartTls() {
  co_await Flush({});
  const bool succeeded = co_await Handshake();
  if (!succeeded) throw Disconnected();
}

Task<bool> SocketConnection::Handshake() {
  if (draining_) co_return false;
  is_shaking_hands_ = true;
  const absl::Cleanup ended = [this] { is_shaking_hands_ = false; };
  try {
    co_await tls_.emplace(socket_, tls_setup_->certificate).Accept(*tls_setup_->handshakes);
  } catch (const Error& error) {
    NoteClosing(monitor::Closing::kDenied, error.for_log());
    co_return false;
  }
  channel_.is_encrypted = true;
  channel_.certificate_name = tls_->PeerName();
  co_return true;
}

Address SocketConnection::local_address() const {
  const auto endpoint = socket_.local_endpoint();
  return {endpoint.address().to_string(), endpoint.port()};
}

bool SocketConnection::IsAbandoned() {
  pollfd state{socket_.native_handle(), POLLRDHUP, 0};
  if (!socket_.is_open() || (::poll(&state, 1, 0) > 0 && (state.revents & (POLLERR | POLLHUP)) != 0)) return true;
  if ((state.revents & POLLRDHUP) == 0) return false;
  // Closing and half-closing look alike until something is sent. A closed socket answers an urgent byte with a
  // reset, and an open one leaves it out of the stream, provided that it is the only one.
  using Clock = std::chrono::steady_clock;
  if (!probe_at_) probe_at_ = Clock::now() + kProbeDelay;
  if (Clock::now() >= *probe_at_) {
    probe_at_ = Clock::time_point::max();
    ::send(socket_.native_handle(), "", 1, MSG_OOB | MSG_NOSIGNAL);
  }
  return false;
}

Task<> SocketConnection::Receive() {
  const bool received = co_await ReadMore(false);
  if (!received) throw Disconnected();
}

Task<bool> SocketConnection::AwaitRequest() { return ReadMore(true); }

Task<bool> SocketConnection::ReadMore(bool between_requests) {
  if (!output_.empty()) co_await Flush({});
  bytes_sent_since_read_ = 0;
  MakeRoom();
  if (buffer_lease_.bytes() == 0) ShrinkToInput();
  const bool may_stop = between_requests && draining_;
  if ((capacity_ > kSmallBufferBytes || may_stop) && ReadWithoutWaiting()) {
    // A client that never pauses must not keep the thread to itself.
    co_await Operation([this](auto handler) { asio::post(socket_.get_executor(), handler); });
    co_return true;
  }
  if (may_stop) co_return false;
  ShrinkToInput();
  awaiting_request_ = between_requests;
  const std::span room(buffer_.get() + end_, capacity_ - end_);
  Completion read;
  if (tls_) {
    read = co_await tls_->Read(room);
  } else {
    read = co_await Operation(
        [&](auto handler) { socket_.async_read_some(asio::buffer(room.data(), room.size()), handler); });
  }
  awaiting_request_ = false;
  end_ += read.bytes;
  if (read.failure) co_await AwaitTurn();
  co_return !read.failure.failed();
}

bool SocketConnection::ReadWithoutWaiting() {
  if (tls_) {
    const size_t bytes = tls_->ReadWithoutWaiting({buffer_.get() + end_, capacity_ - end_});
    end_ += bytes;
    return bytes != 0;
  }
  error_code failure;
  end_ += socket_.read_some(asio::buffer(buffer_.get() + end_, capacity_ - end_), failure);
  return !failure;
}

void SocketConnection::MakeRoom() {
  const bool was_filled = end_ == capacity_;
  if (was_filled && capacity_ < kLargeBufferBytes && buffer_lease_.TryGrowTo(kLargeBufferBytes)) {
    Resize(kLargeBufferBytes);
  } else if (was_filled && begin_ == 0) {
    // Only an HTTP head is left unconsumed, and it has limits of its own.
    Resize(capacity_ * 2);
  } else if (begin_ != 0) {
    std::copy(buffer_.get() + begin_, buffer_.get() + end_, buffer_.get());
    end_ -= std::exchange(begin_, 0);
  }
}

void SocketConnection::ShrinkToInput() {
  const size_t needed = std::max(kSmallBufferBytes, std::bit_ceil(input().size() + 1));
  if (needed >= capacity_) return;
  Resize(needed);
  buffer_lease_.Release();
}

void SocketConnection::Resize(size_t capacity) {
  decltype(buffer_) resized(new char[capacity]);
  std::ranges::copy(input(), resized.get());
  buffer_ = std::move(resized);
  capacity_ = capacity;
  end_ -= std::exchange(begin_, 0);
}

Task<> SocketConnection::Flush(std::string_view head) {
  if (output_.file_bytes() != 0) {
    co_await Write(std::exchange(head, {}), {});
    co_await WriteSpooledFile();
  }
  co_await Write(head, output_.memory());
  output_.Clear();
}

Task<> SocketConnection::WriteSpooledFile() {
  Lease lease(resources_.spools.memory);
  std::vector<char> chunk(lease.TryGrowTo(kMiB) ? kMiB : 16 * kKiB);
  for (size_t offset = 0; offset < output_.file_bytes(); offset += chunk.size()) {
    chunk.resize(std::min(chunk.size(), output_.file_bytes() - offset));
    co_await output_.ReadFile(offset, chunk);
    co_await Write(std::string_view(chunk.data(), chunk.size()), {});
  }
}

Task<> SocketConnection::Write(std::string_view first, std::string_view second) {
  return tls_ ? WriteEncrypted(first, second) : WriteInClear(first, second);
}

Task<> SocketConnection::WriteEncrypted(std::string_view first, std::string_view second) {
  // A head and a short body share one record, and so one system call.
  std::string joined;
  if (!first.empty() && first.size() + second.size() <= kTlsRecordBytes)
    first = joined.append(first).append(std::exchange(second, {}));
  Completion written;
  const auto widen = [this] { WidenIfPipelined(); };
  if (!first.empty()) written = co_await tls_->Write(first, widen);
  if (!written.failure && !second.empty()) written = co_await tls_->Write(second, widen);
  if (written.failure) co_await DisconnectInTurn();
  bytes_sent_since_read_ += first.size() + second.size();
}

Task<> SocketConnection::WriteInClear(std::string_view first, std::string_view second) {
  if (first.empty()) std::swap(first, second);
  while (!first.empty()) {
    error_code failure;
    const size_t sent = second.empty()
                            ? socket_.write_some(asio::buffer(first), failure)
                            : socket_.write_some(std::array{asio::buffer(first), asio::buffer(second)}, failure);
    if (failure == asio::error::would_block) {
      WidenIfPipelined();
      failure = (co_await Operation([this](auto handler) { socket_.async_wait(Socket::wait_write, handler); })).failure;
    }
    if (failure) co_await DisconnectInTurn();
    bytes_sent_since_read_ += sent;
    if (sent < first.size()) {
      first.remove_prefix(sent);
    } else {
      first = std::exchange(second, {}).substr(sent - first.size());
    }
  }
}

void SocketConnection::WidenIfPipelined() {
  error_code ignored;
  if (pipelined_lease_.bytes() != 0) return;
  // If this reply has not filled the socket, earlier ones are unread.
  const bool is_pipelined =
      bytes_sent_since_read_ < kUnsentBytesMax || !input().empty() || socket_.available(ignored) != 0;
  if (is_pipelined && pipelined_lease_.TryGrowTo(kPipelinedBytesMax))
    std::ignore = socket_.set_option(UnsentBytesMax(kPipelinedBytesMax), ignored);
}

Task<> SocketConnection::Finish() {
  Consume(input().size());
  ShrinkToInput();
  co_await Flush({});
  if (channel_.is_encrypted) tls_->Shutdown();
  // Input that arrives after closing resets the connection, which destroys the replies still on their way. So input is
  // discarded until the peer closes too, or has had them all for a while.
  socket_.shutdown(Socket::shutdown_send);
  constexpr std::chrono::milliseconds kInterval(10);
  const int quiet_intervals = draining_ ? 1 : 200;
  asio::steady_timer timer(socket_.get_executor());
  for (int quiet = 0; quiet < quiet_intervals && socket_.is_open();) {
    // It would pass for a write at address 0.
    const ssize_t discarded =
        WithoutRaceCheck([&] { return ::recv(socket_.native_handle(), nullptr, kGiB, MSG_TRUNC); });
    int undelivered = 0;
    if (discarded == 0 || (discarded < 0 && errno != EAGAIN) ||
        ::ioctl(socket_.native_handle(), SIOCOUTQ, &undelivered) != 0) {
      break;
    }
    if (undelivered == 0) ++quiet;
    timer.expires_after(kInterval);
    co_await Operation([&timer](auto handler) { timer.async_wait(handler); });
    co_await AwaitTurn();
  }
}

void SocketConnection::Drain() {
  draining_ = true;
  if (tls_ && !channel_.is_encrypted) {
    Abort(monitor::Closing::kShutdown, "the server is stopping, and the TLS handshake had not finished");
    return;
  }
  error_code ignored;
  const size_t arrived = socket_.available(ignored);
  // A client that never stops sending must not keep the server until its patience runs out.
  bytes_to_drain_ = input().size() + std::min(arrived, kLargeBufferBytes);
  if (tls_ && tls_->has_input()) bytes_to_drain_ += 2 * kTlsRecordBytes;
  if (awaiting_request_ && arrived == 0) std::ignore = socket_.cancel(ignored);
}

void SocketConnection::NoteClosing(monitor::Closing closing, std::string_view reason) {
  if (!std::exchange(has_noted_closing_, true)) client_.NoteClosing(closing, reason);
}

void SocketConnection::Abort(monitor::Closing closing, std::string_view reason) {
  NoteClosing(closing, reason);
  if (is_shaking_hands_) return tls_->AbandonAccept();
  error_code ignored;
  std::ignore = socket_.close(ignored);
}

}  // namespace cellar::net
