// The targets that are a port. A step is a request, whose kind has the bits below. The input's variant is the number
// of bytes that arrive at a time. A tail is the trailers after chunks.

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <re2/re2.h>
#include <zlib.h>

#include "base/bytes.h"
#include "protocol/admin/admin.h"
#include "protocol/rest/session.h"
#include "protocol/riak_http/session.h"
#include "protocol/riak_pb/session.h"
#include "protocol/thrift/session.h"
#include "reply_checks.h"
#include "target.h"
#include "test_server.h"

namespace cellar::fuzz {
namespace {

enum Wrapping : uint8_t { kLength, kChunks, kGzip, kNothing };
constexpr uint32_t kWrappingBits = 3;
// The next request follows on the same connection, without a wait.
constexpr uint32_t kPipelined = 4;
// On a port for Thrift or protobuf it is HTTP, and on REST's it goes to the admin port.
constexpr uint32_t kOther = 8;

// In a request, it stands for what the server last gave out: a scanner's id, a context or a continuation.
constexpr const char* kHandle = "HNDL";

std::string Gzipped(std::string plain) {
  z_stream stream{};
  deflateInit2(&stream, 1, Z_DEFLATED, 16 + 9, 1, Z_DEFAULT_STRATEGY);
  std::string zipped(deflateBound(&stream, plain.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(plain.data());
  stream.avail_in = plain.size();
  stream.next_out = reinterpret_cast<Bytef*>(zipped.data());
  stream.avail_out = zipped.size();
  deflate(&stream, Z_FINISH);
  zipped.resize(stream.total_out);
  deflateEnd(&stream);
  return zipped;
}

std::string HttpRequestOf(uint32_t wrapping, const std::string& head, const std::string& body,
                          const std::string& trailers = "") {
  switch (wrapping) {
    case kLength:
      return fmt::format("{}Content-Length: {}\r\n\r\n{}", head, body.size(), body);
    case kChunks:
      return fmt::format("{}Transfer-Encoding: chunked\r\n\r\n{:x}\r\n{}\r\n0\r\n{}\r\n", head, body.size(), body,
                         trailers);
    case kGzip:
      return HttpRequestOf(kLength, head + "Content-Encoding: gzip\r\n", Gzipped(body));
    default:
      return head + body;
  }
}

struct Port {
  TestServer::Protocol protocol;
  TestServer::Protocol other_protocol;
  // Null for HTTP.
  void (*check_frames)(std::string_view replies);
  // Its group is a handle in a reply.
  const char* handle_pattern;
};

class PortTarget final : public Target {
 public:
  explicit PortTarget(const Port& port) : port_(port), handle_pattern_(port.handle_pattern, RE2::Latin1) {}

  void Run(const Input& input) override {
    std::string handle = kHandle;
    std::string requests;
    for (int left = input.steps_size(); const Step& step : input.steps()) {
      requests += RequestOf(step, handle);
      if (--left != 0 && (step.kind() & kPipelined) != 0) continue;
      const TestServer::Protocol protocol = (step.kind() & kOther) != 0 ? port_.other_protocol : port_.protocol;
      const std::string replies = server_.Converse(protocol, requests, input.variant());
      if (port_.check_frames && !replies.starts_with("HTTP/")) {
        port_.check_frames(replies);
      } else {
        CheckHttpReplies(requests, replies);
      }
      RE2::PartialMatch(replies, handle_pattern_, &handle);
      requests.clear();
    }
    server_.Tidy();
  }

 private:
  [[nodiscard]] std::string RequestOf(const Step& step, const std::string& handle) const {
    const std::string head = absl::StrReplaceAll(step.head(), {{kHandle, handle}});
    const std::string body = absl::StrReplaceAll(step.body(), {{kHandle, handle}});
    const uint32_t wrapping = step.kind() & kWrappingBits;
    if (!port_.check_frames || (step.kind() & kOther) != 0) return HttpRequestOf(wrapping, head, body, step.tail());
    return (wrapping == kNothing ? "" : BigEndian<uint32_t>(head.size() + body.size())) + head + body;
  }

  Port port_;
  RE2 handle_pattern_;
  TestServer server_;
};

}  // namespace

std::unique_ptr<Target> NewThriftTarget() {
  return std::make_unique<PortTarget>(Port{thrift::Serve, thrift::Serve, CheckThriftReplies,
                                           R"((?s)(?:scannerOpen[A-Za-z]*|openScanner)....\x08\x00\x00(....))"});
}

std::unique_ptr<Target> NewRestTarget() {
  return std::make_unique<PortTarget>(Port{rest::Serve, admin::Serve, nullptr, R"(/scanner/(\w+))"});
}

std::unique_ptr<Target> NewRiakHttpTarget() {
  return std::make_unique<PortTarget>(Port{riak_http::Serve, riak_http::Serve, nullptr,
                                           R"((?:"context":"|"continuation":"|X-Riak-Vclock: )([\w+/=-]+))"});
}

// A handle would break the lengths around it, so the pattern matches nothing.
std::unique_ptr<Target> NewRiakPbTarget() {
  return std::make_unique<PortTarget>(Port{riak_pb::Serve, riak_pb::Serve, CheckRiakPbReplies, "(a^)"});
}

}  // namespace cellar::fuzz
