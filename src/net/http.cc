#include "net/http.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>

#include "base/bytes.h"
#include "base/json_string.h"
#include "base/yield.h"
#include "monitor/port.h"
#include "net/gzip.h"
#include "net/long_heads.h"
#include "net/negotiation.h"
#include "net/web_page_guard.h"
#include "net/wrong_port.h"

namespace cellar::net {
namespace {

namespace http = boost::beast::http;
using boost::beast::error_code;
using Text = boost::beast::string_view;

constexpr size_t kHeadersMax = 128;

// The request cannot be read to its end, so nothing after it can be either. The reason quotes none of it.
struct BadRequest : std::runtime_error {
  BadRequest(int code, const std::string& reason) : std::runtime_error(reason), status(code) {}
  int status;
};

class IncomingRequest final : public HttpRequest, public http::basic_parser<true> {
 public:
  IncomingRequest(Connection& connection, LongHeadTurn& long_head) : connection_(connection), long_head_(long_head) {
    headers.reserve(8);
    header_limit(kHeadBytesMax);
    body_limit(connection.resources().request_bytes_max);
  }

  Task<> ReadHead() {
    while (!is_header_done()) {
      if (!Parse()) co_await AwaitMore();
    }
    record.emplace(connection_.client());
    CheckTransferCoding();
  }

  Task<> ReadBody(absl::FunctionRef<void(std::string_view)> take) override {
    take_ = &take;
    if (!is_done() && expects_continue())
      co_await long_head_.AwaitClient(connection_.Flush("HTTP/1.1 100 Continue\r\n\r\n"));
    while (!is_done()) {
      if (!Parse()) co_await AwaitMore();
    }
  }

  void NoteFailure(const Error& error) override {
    if (!record) return;
    const bool may_be_lost =
        !record->is_named() || error.code() == Code::kTableNotFound || error.code() == Code::kInvalidArgument;
    record->Fail(error, may_be_lost ? WrongPortAdvice(connection_.client().port().name(), *this) : "");
  }

  [[nodiscard]] bool expects_continue() const {
    return absl::EqualsIgnoreCase(std::string(Header("expect").value_or("")), "100-continue");
  }
  // A client that waits to be asked for its body may or may not send it after the answer.
  [[nodiscard]] bool allows_another() const { return keep_alive() && (is_done() || !expects_continue()); }
  [[nodiscard]] int version() const { return version_; }

 private:
  // Beast undoes only a last "chunked", and would pass on as the body what any other coding has made.
  void CheckTransferCoding() const {
    int codings = 0;
    for (const auto& [name, value] : headers) {
      if (name == "transfer-encoding" && (++codings > 1 || !absl::EqualsIgnoreCase(value, "chunked"))) {
        throw BadRequest(400, "the only Transfer-Encoding is chunked, once; for gzip use Content-Encoding");
      }
    }
  }

  // What Parse() leaves in the input is part of a head, which may be a chunk's.
  Task<> AwaitMore() {
    const bool is_short = head_bytes_ + connection_.input().size() < kShortHeadBytesMax;
    return is_short || long_head_.is_held() ? long_head_.AwaitClient(connection_.Receive()) : long_head_.Take();
  }

  // False if it needs AwaitMore().
  bool Parse() {
    std::string_view input = connection_.input();
    const bool is_in_head = !is_header_done();
    if (is_in_head && !long_head_.is_held()) input = input.substr(0, kShortHeadBytesMax - head_bytes_);
    if (input.empty()) return false;
    error_code failure;
    const size_t parsed = put(boost::asio::buffer(input), failure);
    connection_.Consume(parsed);
    if (is_in_head) head_bytes_ += parsed;
    if (failure == http::error::need_more) {
      // Beast sets no limit to a chunk's own head.
      if (input.size() - parsed <= kHeadBytesMax) return false;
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
    // A trailer is no header: it comes after the head has been checked, here and by any proxy.
    if (is_header_done()) return;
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
  LongHeadTurn& long_head_;
  size_t head_bytes_ = 0;
  int version_ = 11;
  const absl::FunctionRef<void(std::string_view)>* take_ = nullptr;
};

class OutgoingResponse final : public HttpResponse {
 public:
  OutgoingResponse(Connection& connection, const IncomingRequest& request, LongHeadTurn& long_head, ErrorFormat errors)
      : HttpResponse(connection.output()),
        connection_(connection),
        request_(request),
        long_head_(long_head),
        errors_(errors) {}

  void SetText(int code, std::string_view line) override {
    failed_midway_ = chunked_;
    status = code;
    const bool is_json = errors_ == ErrorFormat::kJson;
    headers = {{"Content-Type", is_json ? "application/json" : "text/plain; charset=utf-8"},
               {"X-Content-Type-Options", "nosniff"}};
    compressible = false;
    on_delivered = nullptr;
    gzip_.reset();
    body.Clear();
    if (is_json) {
      std::string json = R"({"error":)";
      AppendJsonString(json, line);
      body.Append(json + "}");
    } else {
      body.Append(line);
    }
    body.Append("\n");
  }

  Task<bool> SendPart() override {
    if (request_.version() < 11 || body.empty()) co_return true;
    if (WantsGzip()) co_await Compress(false);
    std::string head;
    if (!std::exchange(chunked_, true)) head = Head(request_.allows_another());
    co_await Send(head, false);
    co_await Yield();
    co_return !is_head();
  }

  [[nodiscard]] bool WantsGzip() const {
    if (chunked_) return gzip_.has_value();
    return compressible && !body.empty() && AcceptsGzip(request_.Header("accept-encoding").value_or(""));
  }

  Task<> Compress(bool is_last) {
    if (!gzip_) gzip_.emplace(connection_.resources().spools);
    return gzip_->Encode(body, is_last);
  }

  // Sends the rest. Returns whether the connection can serve another request.
  Task<bool> Finish(bool keep_alive) {
    if (failed_midway_) {
      connection_.client().NoteClosing(monitor::Closing::kFault, "a request failed after part of its reply had gone");
      body.Clear();
      co_return false;
    }
    std::string head;
    if (!chunked_) head = Head(keep_alive);
    co_await Send(head, true);
    // A peer that had closed answers the write with a reset.
    if (const auto confirm = std::exchange(on_delivered, nullptr); confirm && !connection_.IsAbandoned()) confirm();
    co_return keep_alive;
  }

 private:
  [[nodiscard]] bool is_head() const { return request_.method == "HEAD"; }

  [[nodiscard]] std::string Head(bool keep_alive) const {
    const Text reason = http::obsolete_reason(http::int_to_status(status));
    std::string head;
    head.reserve(256);
    head.append("HTTP/1.1 ").append(std::to_string(status)).append(" ").append(reason).append("\r\n");
    for (const auto& [name, value] : headers) head.append(name).append(": ").append(value).append("\r\n");
    if (gzip_) head.append("Content-Encoding: gzip\r\nVary: Accept-Encoding\r\n");
    if (chunked_) {
      head.append("Transfer-Encoding: chunked\r\n");
    } else if (status != 204 && status != 304) {
      head.append("Content-Length: ").append(std::to_string(body.size())).append("\r\n");
    }
    if (!keep_alive) head.append("Connection: close\r\n");
    if (keep_alive && request_.version() < 11) head.append("Connection: keep-alive\r\n");
    head.append("\r\n");
    return head;
  }

  Task<> Send(std::string& head, bool is_last) {
    if (is_head()) {
      body.Clear();
    } else if (chunked_) {
      if (!body.empty()) {
        head += fmt::format("{:x}\r\n", body.size());
        body.Append("\r\n");
      }
      if (is_last) body.Append("0\r\n\r\n");
    }
    return long_head_.AwaitClient(connection_.Flush(head));
  }

  Connection& connection_;
  const IncomingRequest& request_;
  LongHeadTurn& long_head_;
  ErrorFormat errors_;
  std::optional<GzipEncoder> gzip_;
  bool chunked_ = false;
  bool failed_midway_ = false;
};

void NoteBadRequest(const BadRequest& bad, IncomingRequest& request, const Connection& connection) {
  const Code mistake = bad.status == 413 ? Code::kTooLarge : Code::kInvalidArgument;
  request.NoteFailure(Error(bad.status == 403 ? Code::kDenied : mistake, "{}", Public(bad.what())));
  connection.client().NoteClosing(bad.status == 403 ? monitor::Closing::kDenied : monitor::Closing::kBadRequest,
                                  bad.what());
}

// Returns whether the connection can serve another request.
Task<bool> ServeOne(Connection& connection, const HttpHandler& handler, ErrorFormat errors, LongHeadTurn& long_head) {
  IncomingRequest request(connection, long_head);
  OutgoingResponse response(connection, request, long_head, errors);
  bool keep_alive = false;
  try {
    co_await request.ReadHead();
    if (MayComeFromWebPage(request, connection)) {
      throw BadRequest(403,
                       "this may come from a web page: send no Origin or foreign Sec-Fetch-Site, and on loopback a "
                       "Host of localhost or an address");
    }
    co_await handler(request, response);
    if (response.status >= 400 && !request.record->is_named()) {
      request.NoteFailure(Error(Code::kUnsupported, "nothing is served for its method and path"));
    }
    if (response.WantsGzip()) co_await response.Compress(true);
    keep_alive = request.allows_another();
  } catch (const BadRequest& bad) {
    NoteBadRequest(bad, request, connection);
    response.SetText(bad.status, bad.what());
  } catch (const Disconnected&) {
    throw;
  } catch (const std::exception& failure) {
    request.NoteFailure(AsError(failure));
    response.SetText(500, fmt::format("internal error: {}", failure.what()));
  }
  request.record.reset();
  keep_alive = co_await response.Finish(keep_alive);
  try {
    if (keep_alive && !request.is_done()) co_await request.ReadBody([](std::string_view /*unwanted*/) {});
  } catch (const BadRequest& bad) {
    NoteBadRequest(bad, request, connection);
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

std::string OwnUrl(const HttpRequest& request, const Connection& connection) {
  const auto is_legal = [](char byte) {
    return absl::ascii_isalnum(byte) || std::string_view("-._:[]").find(byte) != std::string_view::npos;
  };
  const std::string_view host = request.Header("host").value_or("");
  const std::string scheme = connection.channel().is_encrypted ? "https://" : "http://";
  if (host.empty() || !std::ranges::all_of(host, is_legal)) return scheme + connection.local_address().text();
  return scheme + std::string(host);
}

Task<> ServeHttp(Connection& connection, HttpHandler handler, ErrorFormat errors) {
  LongHeadTurn long_head(connection);
  for (bool more = true; more && connection.takes_requests();) {
    if (connection.input().empty()) {
      // Not sooner, since the connection keeps the buffer that the head took until it reads again.
      long_head.Release();
      more = co_await connection.AwaitRequest();
    }
    if (more) more = co_await ServeOne(connection, handler, errors, long_head);
  }
}

}  // namespace cellar::net
