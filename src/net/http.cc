#include "net/http.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>

#include "base/bytes.h"
#include "base/error.h"

namespace cellar::net {
namespace {

namespace http = boost::beast::http;
using boost::beast::error_code;
using Text = boost::beast::string_view;

// Room for the longest row key, percent-encoded.
constexpr uint32_t kHeadBytesMax = 128 * kKiB;
constexpr size_t kHeadersMax = 128;

// The request cannot be read to its end, so nothing after it can be either.
struct BadRequest : std::runtime_error {
  BadRequest(int code, const std::string& reason) : std::runtime_error(reason), status(code) {}
  int status;
};

class IncomingRequest final : public HttpRequest, public http::basic_parser<true> {
 public:
  explicit IncomingRequest(Connection& connection) : connection_(connection) {
    header_limit(kHeadBytesMax);
    body_limit(connection.resources().request_bytes_max);
  }

  Task<> ReadHead() {
    while (!is_header_done()) {
      if (!Parse()) co_await connection_.Receive();
    }
  }

  Task<> ReadBody(absl::FunctionRef<void(std::string_view)> take) override {
    take_ = &take;
    if (!is_done() && expects_continue()) co_await connection_.Flush("HTTP/1.1 100 Continue\r\n\r\n");
    while (!is_done()) {
      if (!Parse()) co_await connection_.Receive();
    }
  }

  [[nodiscard]] bool expects_continue() const {
    return absl::EqualsIgnoreCase(std::string(Header("expect").value_or("")), "100-continue");
  }
  [[nodiscard]] int version() const { return version_; }

 private:
  // False if it needs more input.
  bool Parse() {
    const std::string_view input = connection_.input();
    if (input.empty()) return false;
    error_code failure;
    connection_.Consume(put(boost::asio::buffer(input), failure));
    if (failure == http::error::need_more) {
      // Beast sets no limit to a chunk's own head.
      if (connection_.input().size() <= kHeadBytesMax) return false;
      failure = http::error::header_limit;
    }
    if (failure == http::error::header_limit) {
      throw BadRequest(431, fmt::format("the request's head is over the limit of {} bytes and {} headers",
                                        kHeadBytesMax, kHeadersMax));
    }
    if (failure == http::error::body_limit) {
      throw BadRequest(413, fmt::format("the request's body is over the limit of {} bytes; split it or raise --memory",
                                        connection_.resources().request_bytes_max));
    }
    if (failure) throw BadRequest(400, "malformed HTTP: " + failure.message());
    return true;
  }

  void on_request_impl(http::verb /*verb*/, Text verb_text, Text path, int version, error_code& /*failure*/) override {
    method = verb_text;
    target = path;
    version_ = version;
  }

  void on_field_impl(http::field /*field*/, Text name, Text value, error_code& failure) override {
    if (headers.size() == kHeadersMax) failure = http::error::header_limit;
    absl::AsciiStrToLower(&headers.emplace_back(name, value).first);
  }

  size_t on_body_impl(Text bytes, error_code& /*failure*/) override {
    (*take_)(std::string_view(bytes.data(), bytes.size()));
    return bytes.size();
  }

  size_t on_chunk_body_impl(uint64_t /*left*/, Text bytes, error_code& failure) override {
    return on_body_impl(bytes, failure);
  }

  void on_response_impl(int /*code*/, Text /*reason*/, int /*version*/, error_code& /*failure*/) override {}
  void on_header_impl(error_code& /*failure*/) override {}
  void on_body_init_impl(const boost::optional<uint64_t>& /*length*/, error_code& /*failure*/) override {}
  void on_chunk_header_impl(uint64_t /*size*/, Text /*extensions*/, error_code& /*failure*/) override {}
  void on_finish_impl(error_code& /*failure*/) override {}

  Connection& connection_;
  int version_ = 11;
  const absl::FunctionRef<void(std::string_view)>* take_ = nullptr;
};

std::string HeadOf(const HttpResponse& response, int version, bool keep_alive) {
  const Text reason = http::obsolete_reason(http::int_to_status(response.status));
  std::string head;
  head.reserve(256);
  auto out = std::back_inserter(head);
  fmt::format_to(out, "HTTP/1.1 {} {}\r\n", response.status, std::string_view(reason.data(), reason.size()));
  for (const auto& [name, value] : response.headers) head.append(name).append(": ").append(value).append("\r\n");
  if (response.status != 204 && response.status != 304)
    fmt::format_to(out, "Content-Length: {}\r\n", response.body.size());
  if (!keep_alive) head.append("Connection: close\r\n");
  if (keep_alive && version < 11) head.append("Connection: keep-alive\r\n");
  return head.append("\r\n");
}

// Returns whether the connection can serve another request.
Task<bool> ServeOne(Connection& connection, const HttpHandler& handler) {
  IncomingRequest request(connection);
  HttpResponse response{connection.output()};
  bool keep_alive = false;
  try {
    co_await request.ReadHead();
    if (request.Header("origin")) throw BadRequest(403, "requests from web pages are refused");
    co_await handler(request, response);
    keep_alive = request.keep_alive() && (request.is_done() || !request.expects_continue());
  } catch (const BadRequest& bad) {
    response.SetText(bad.status, bad.what());
  }
  const std::string head = HeadOf(response, request.version(), keep_alive);
  if (request.method == "HEAD") response.body.Clear();
  co_await connection.Flush(head);
  try {
    if (keep_alive && !request.is_done()) co_await request.ReadBody([](std::string_view /*unwanted*/) {});
  } catch (const BadRequest&) {
    keep_alive = false;
  }
  co_return keep_alive;
}

}  // namespace

std::optional<std::string_view> HttpRequest::Header(std::string_view name) const {
  for (const auto& [own_name, value] : headers) {
    if (own_name == name) return value;
  }
  return std::nullopt;
}

void HttpResponse::SetText(int code, std::string_view line) {
  status = code;
  headers = {{"Content-Type", "text/plain; charset=utf-8"}, {"X-Content-Type-Options", "nosniff"}};
  body.Clear();
  body.Append(line);
  body.Append("\n");
}

Task<> ServeHttp(Connection& connection, HttpHandler handler) {
  for (bool more = true; more;) {
    if (connection.input().empty()) more = co_await connection.AwaitRequest();
    if (more) more = co_await ServeOne(connection, handler);
  }
}

}  // namespace cellar::net
