#include "net/http_target.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"

namespace cellar::net {

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  pieces.reserve(std::ranges::count(text, separator) + 1);
  for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::string PercentDecode(std::string_view text) {
  std::string bytes;
  bytes.reserve(text.size());
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      bytes.push_back(text[at] == '+' ? ' ' : text[at]);
      continue;
    }
    const std::string_view digits = text.substr(at + 1, 2);
    uint8_t byte = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr - digits.data() != 2) {
      throw Error(Code::kInvalidArgument, "{} has a '%' without two hex digits; a percent sign is %25", Quoted(text));
    }
    bytes.push_back(static_cast<char>(byte));
    at += digits.size();
  }
  return bytes;
}

std::string PercentEncode(std::string_view bytes) {
  constexpr std::string_view kPlainMarks = "-._~:";
  std::string text;
  for (const char byte : bytes) {
    if (absl::ascii_isalnum(byte) || kPlainMarks.find(byte) != std::string_view::npos) {
      text.push_back(byte);
    } else {
      text += fmt::format("%{:02X}", static_cast<uint8_t>(byte));
    }
  }
  return text;
}

HttpTarget::HttpTarget(std::string_view text) : path_(text.substr(0, text.find('?'))) {
  if (path_.size() != text.size()) query_ = text.substr(path_.size() + 1);
  // A client that takes the server for a proxy sends the scheme and the host too.
  if (const size_t scheme_end = path_.find("://"); !path_.starts_with('/') && scheme_end != std::string_view::npos) {
    path_.remove_prefix(std::min(path_.find('/', scheme_end + 3), path_.size()));
  }
  if (path_.starts_with('/')) path_.remove_prefix(1);
}

std::vector<std::string> HttpTarget::Parameters(std::string_view name) const {
  std::vector<std::string> values;
  if (query_.empty()) return values;
  for (const std::string_view pair : Split(query_, '&')) {
    if (pair.substr(0, pair.find('=')) != name) continue;
    values.push_back(PercentDecode(pair.substr(std::min(name.size() + 1, pair.size()))));
  }
  return values;
}

std::vector<std::string_view> HttpTarget::ParameterNames() const {
  std::vector<std::string_view> names;
  if (query_.empty()) return names;
  for (const std::string_view pair : Split(query_, '&')) {
    if (!pair.empty()) names.push_back(pair.substr(0, pair.find('=')));
  }
  return names;
}

std::optional<std::string> HttpTarget::Parameter(std::string_view name) const {
  std::vector<std::string> values = Parameters(name);
  if (values.empty()) return std::nullopt;
  if (values.size() > 1) throw Error(Code::kInvalidArgument, "parameter {} is given {} times", name, values.size());
  return std::move(values.front());
}

}  // namespace cellar::net
