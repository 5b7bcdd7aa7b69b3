#include "loadgen/rest/http.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <stdexcept>

#include "loadgen/base64.h"

namespace cellar::bench::rest {
namespace {

constexpr std::string_view kVersion = "HTTP/1.1 ";
constexpr std::string_view kLineEnd = "\r\n";
constexpr size_t kExplanationBytesMax = 200;

struct Head {
  size_t size = 0;
  std::optional<size_t> content_length;  // Unset if the body is chunked.
};

// Ignores spaces before the number and anything after it.
uint32_t LeadingNumber(std::string_view text, int base) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  uint32_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number, base).ec != std::errc()) {
    throw std::runtime_error("a response has a malformed number");
  }
  return number;
}

bool IsHeader(std::string_view line, std::string_view lower_case_name) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return std::ranges::equal(line.substr(0, lower_case_name.size()), lower_case_name, {}, lower);
}

// Returns nothing while the head is incomplete.
std::optional<Head> ReadHead(std::string_view received) {
  constexpr std::string_view kLengthHeader = "content-length:";
  if (!kVersion.starts_with(received.substr(0, kVersion.size()))) throw std::runtime_error("a reply is not HTTP/1.1");
  Head head;
  bool is_chunked = false;
  std::string_view line;
  do {
    const size_t end = received.find(kLineEnd, head.size);
    if (end == std::string_view::npos) return std::nullopt;
    line = received.substr(head.size, end - head.size);
    head.size = end + kLineEnd.size();
    if (IsHeader(line, kLengthHeader)) head.content_length = LeadingNumber(line.substr(kLengthHeader.size()), 10);
    if (IsHeader(line, "transfer-encoding:")) is_chunked = true;
  } while (!line.empty());
  if (StatusOf(received) == kNoContent) head.content_length = 0;
  if (is_chunked == head.content_length.has_value()) {
    throw std::runtime_error(fmt::format("a response with status {} has no clear length", StatusOf(received)));
  }
  return head;
}

// Passes each chunk to `take`, and returns where the last one ends, or nothing if it has not come. Expects no trailers.
template <typename Take>
std::optional<size_t> ReadChunks(std::string_view received, size_t position, Take take) {
  while (true) {
    const size_t line_end = received.find(kLineEnd, position);
    if (line_end == std::string_view::npos) return std::nullopt;
    const size_t size = LeadingNumber(received.substr(position, line_end - position), 16);
    const size_t start = line_end + kLineEnd.size();
    take(received.substr(start, size));
    position = start + size + kLineEnd.size();
    if (size == 0) return position;
  }
}

}  // namespace

std::string Headers(std::string_view host, std::string_view accept) {
  return fmt::format("Host: {}\r\nAccept: {}\r\n", host, accept);
}

std::string Headers(const Options& options, std::string_view accept) {
  std::string headers = Headers(options.endpoint, accept);
  if (options.user.empty()) return headers;
  return fmt::format("{}Authorization: Basic {}\r\n", headers, ToBase64(options.user + ":" + options.password));
}

Connection Connect(const Options& options) {
  Connection connection(options.endpoint, ResponseSize);
  connection.StartTls(options.tls_ca);
  return connection;
}

std::string Request(std::string_view method, std::string_view headers, std::string_view path,
                    std::string_view content_type, std::string_view body) {
  std::string request = fmt::format("{} {} HTTP/1.1\r\n{}", method, path, headers);
  if (!content_type.empty()) {
    request += fmt::format("Content-Type: {}\r\nContent-Length: {}\r\n", content_type, body.size());
  }
  request.append(kLineEnd).append(body);
  return request;
}

std::optional<size_t> ResponseSize(std::string_view received) {
  const std::optional<Head> head = ReadHead(received);
  if (!head) return std::nullopt;
  if (head->content_length) return head->size + *head->content_length;
  return ReadChunks(received, head->size, [](std::string_view) {});
}

int StatusOf(std::string_view response) {
  return static_cast<int>(LeadingNumber(response.substr(kVersion.size()), 10));
}

std::string_view HeaderOf(std::string_view response, std::string_view lower_case_name) {
  while (!response.starts_with(kLineEnd)) {
    const std::string_view line = response.substr(0, response.find(kLineEnd));
    if (IsHeader(line, lower_case_name)) return line.substr(line.find_first_not_of(' ', lower_case_name.size()));
    response.remove_prefix(line.size() + kLineEnd.size());
  }
  throw std::runtime_error(fmt::format("a response lacks '{}'", lower_case_name));
}

void CheckStatus(std::string_view response, int expected) {
  const int status = StatusOf(response);
  if (status == expected) return;
  const std::string_view body = BodyOf(response);
  // HBase appends a Java stack trace.
  const std::string_view explanation = body.substr(0, std::min(body.find_first_of(kLineEnd), kExplanationBytesMax));
  throw std::runtime_error(fmt::format("expected status {}, but got {}: {}", expected, status, explanation));
}

std::string_view BodyOf(std::string_view response) {
  const Head head = ReadHead(response).value();
  if (head.content_length) return response.substr(head.size);
  thread_local std::string joined;
  joined.clear();
  ReadChunks(response, head.size, [](std::string_view chunk) { joined += chunk; });
  return joined;
}

}  // namespace cellar::bench::rest
