#include "net/wrong_port.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/bytes.h"
#include "monitor/port.h"
#include "net/http_target.h"

namespace cellar::net {
namespace {

using namespace std::string_view_literals;  // NOLINT(google-build-using-namespace): the only way to name them.

constexpr size_t kLengthBytes = sizeof(uint32_t);

bool StartsThriftCall(std::string_view bytes) {
  return bytes.starts_with("\x80\x01\x00\x01"sv) || bytes.starts_with("\x82\x21");
}

bool IsThrift(std::string_view bytes) {
  return StartsThriftCall(bytes) ||
         (bytes.size() > kLengthBytes && bytes.front() < 'A' && StartsThriftCall(bytes.substr(kLengthBytes)));
}

// A length and a request's code. An old Thrift client sends a length and a name, and more than that length.
bool IsRiakProtobuf(std::string_view bytes) {
  if (bytes.size() <= kLengthBytes || bytes.front() != 0) return false;
  constexpr uint8_t kLastDataCode = 82;
  constexpr uint8_t kStartTlsCode = 255;
  const auto code = static_cast<uint8_t>(bytes[kLengthBytes]);
  const size_t frame_bytes = kLengthBytes + ReadBigEndian<uint32_t>(bytes);
  if (code == kStartTlsCode) return frame_bytes == kLengthBytes + 1;
  return code != 0 && code <= kLastDataCode && (!absl::ascii_isalpha(code) || bytes.size() <= frame_bytes);
}

std::string_view PortMeantBy(const HttpRequest& request) {
  if (request.Header("content-type") == "application/x-thrift") return "thrift";
  const std::vector<std::string_view> path = Split(HttpTarget(request.target).path(), '/');
  const auto is_in = [](std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
  };
  if (is_in(path.front(), {"types", "buckets", "riak", "ping", "stats"})) return "riak-http";
  if (is_in(path.front(), {"metrics", "health", "console", "bucket-types", "tokens", "sites"})) return "admin";
  if (is_in(path.front(), {"version", "status", "namespaces", "-"})) return "rest";
  if (path.size() > 1 && is_in(path[1], {"schema", "scanner", "regions", "exists", "multiget"})) return "rest";
  return {};
}

}  // namespace

std::optional<std::string> WrongProtocol(std::string_view port, std::string_view first_bytes) {
  if (first_bytes.starts_with("\x16\x03"))
    return "the client speaks TLS, and this port expects plain text: the server has no --tls-cert";
  if (first_bytes.starts_with("HBas")) {
    return "the client speaks HBase's native RPC, which Cellar does not serve; " + monitor::WhereIs("thrift");
  }
  if (port != "thrift" && IsThrift(first_bytes)) return "the client speaks Thrift; " + monitor::WhereIs("thrift");
  if (port != "riak-pb" && IsRiakProtobuf(first_bytes)) {
    return "the client speaks Riak's protobuf; " + monitor::WhereIs("riak-pb");
  }
  return std::nullopt;
}

std::string WrongPortAdvice(std::string_view port, const HttpRequest& request) {
  const std::string_view meant = PortMeantBy(request);
  if (meant.empty() || meant == port) return {};
  return "it looks meant for another port: " + monitor::WhereIs(meant);
}

}  // namespace cellar::net
