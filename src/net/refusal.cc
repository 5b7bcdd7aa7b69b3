#include "net/refusal.h"

#include <fmt/core.h>

#include "base/json_string.h"

namespace cellar::net {
namespace {

std::string Unavailable(std::string_view type, std::string_view line) {
  return fmt::format(
      "HTTP/1.1 503 Service Unavailable\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{}\n",
      type, line.size() + 1, line);
}

}  // namespace

std::string HttpRefusal(std::string_view reason) { return Unavailable("text/plain; charset=utf-8", reason); }

std::string JsonHttpRefusal(std::string_view reason) {
  std::string json = R"({"error":)";
  AppendJsonString(json, reason);
  return Unavailable("application/json", json + "}");
}

}  // namespace cellar::net
