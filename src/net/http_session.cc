#include "net/http_session.h"

#include <absl/cleanup/cleanup.h>

#include <array>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "base/bytes.h"
#include "base/error.h"

namespace cellar::net {
namespace {

namespace http = boost::beast::http;
using Clock = ClientLoop::Clock;

constexpr size_t kReplyBytesMax = 64 * kMiB;
constexpr size_t kPieceBytes = 64 * kKiB;

}  // namespace

class HttpSession::Line : public std::enable_shared_from_this<Line> {
 public:
  Line(ClientLoop& loop, const Credentials& credentials, std::chrono::seconds patience)
      : loop_(loop), stream_(loop.NewStream(credentials)), patience_(patience) {}

  Task<> Connect(const Address& server) {
    BePatient();
    co_await stream_->Connect(server);
  }

  Task<HttpReply> Exchange(std::string head, std::string_view body) {
    // A small request is one packet.
    const std::string_view first = body.substr(0, kPieceBytes);
    head += first;
    BePatient();
    co_await stream_->Write(head);
    for (size_t sent = first.size(); sent < body.size(); sent += kPieceBytes) {
      BePatient();
      co_await stream_->Write(body.substr(sent, kPieceBytes));
    }
    HttpReply reply = co_await ReadReply();
    deadline_.reset();
    co_return reply;
  }

  void Close() { stream_->Close(); }

  bool is_reusable = false;
  bool has_timed_out = false;

 private:
  Task<HttpReply> ReadReply() {
    http::response_parser<http::string_body> parser;
    parser.eager(true);
    parser.body_limit(kReplyBytesMax);
    std::string unparsed;
    while (!parser.is_done()) {
      BePatient();
      const size_t bytes = co_await stream_->Read(piece_);
      unparsed.append(piece_.data(), bytes);
      boost::beast::error_code failure;
      unparsed.erase(0, parser.put(boost::asio::buffer(unparsed), failure));
      if (failure && failure != http::error::need_more) throw Error(Code::kUnavailable, "{}", failure.message());
    }
    is_reusable = parser.keep_alive();
    co_return HttpReply{static_cast<int>(parser.get().result_int()), std::move(parser.get().body())};
  }

  void BePatient() {
    deadline_ = Clock::now() + patience_;
    if (!std::exchange(is_watched_, true)) Watch();
  }

  void Watch() {
    is_watched_ = deadline_.has_value();
    if (!deadline_) return;
    has_timed_out = Clock::now() >= *deadline_;
    if (has_timed_out) return Close();
    loop_.At(*deadline_, [weak = weak_from_this()] {
      if (const std::shared_ptr<Line> line = weak.lock()) line->Watch();
    });
  }

  ClientLoop& loop_;
  std::unique_ptr<Stream> stream_;
  std::chrono::seconds patience_;
  std::optional<Clock::time_point> deadline_;
  bool is_watched_ = false;
  std::array<char, 16 * kKiB> piece_{};
};

HttpSession::HttpSession(ClientLoop& loop, Address server, Credentials credentials, std::chrono::seconds patience)
    : loop_(loop), server_(std::move(server)), credentials_(std::move(credentials)), patience_(patience) {}

Task<HttpReply> HttpSession::Ask(std::string_view method, std::string_view target, std::string_view content_type,
                                 std::string_view body) {
  if (is_closed_) throw Error(Code::kUnavailable, "the connection to {} has been closed", server_.text());
  std::string head =
      fmt::format("{} {} HTTP/1.0\r\nConnection: keep-alive\r\n{}Content-Type: {}\r\nContent-Length: {}\r\n\r\n",
                  method, target, credentials_.HeaderFor(server_), content_type, body.size());
  bool is_connected = !idle_.empty();
  const std::shared_ptr<Line> line =
      is_connected ? idle_.back() : std::make_shared<Line>(loop_, credentials_, patience_);
  if (is_connected) idle_.pop_back();
  const absl::Cleanup ended = [this, place = busy_.insert(busy_.end(), line)] { busy_.erase(place); };
  try {
    if (!is_connected) co_await line->Connect(server_);
    is_connected = true;
    HttpReply reply = co_await line->Exchange(std::move(head), body);
    if (line->is_reusable) idle_.push_back(line);
    co_return reply;
  } catch (const Error& error) {
    if (error.code() == Code::kInvalidArgument) throw;
    // Whatever ended this connection has probably ended those.
    idle_.clear();
    const std::string reason =
        line->has_timed_out ? fmt::format("nothing came for {} s", patience_.count()) : error.what();
    if (!is_connected) throw Error(Code::kUnavailable, "cannot connect to {}: {}", server_.text(), reason);
    throw Error(Code::kOutcomeUnknown, "no HTTP reply came from {}: {}", server_.text(), reason);
  }
}

void HttpSession::Close() {
  is_closed_ = true;
  idle_.clear();
  for (const std::shared_ptr<Line>& line : busy_) line->Close();
}

}  // namespace cellar::net
