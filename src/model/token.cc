#include "model/token.h"

#include <charconv>

#include "base/error.h"
#include "model/limits.h"

namespace cellar {
namespace {

// From t1.MILLISECONDS.ID.
std::optional<Timestamp> FirstAttemptOf(std::string_view text) {
  constexpr std::string_view kPrefix = "t1.";
  if (!text.starts_with(kPrefix)) return std::nullopt;
  text.remove_prefix(kPrefix.size());
  const size_t digits = text.find_first_not_of("0123456789");
  if (digits == 0 || digits == std::string_view::npos) return std::nullopt;
  if (text[digits] != '.' || digits + 1 == text.size()) return std::nullopt;
  Timestamp time = kEndOfTime;  // A number too large to read leaves this.
  const std::string_view number = text.substr(0, digits);
  std::from_chars(number.data(), number.data() + number.size(), time);
  return time;
}

}  // namespace

Token Token::Parse(std::string_view text, const Digest& fingerprint) {
  if (text.empty()) throw Error(Code::kInvalidArgument, "the retry token is empty; give a unique one, or none");
  if (text.size() > kTokenBytesMax) {
    throw Error(Code::kTooLarge, "the retry token is {} bytes, over the limit of {}", text.size(), kTokenBytesMax);
  }
  return {Fingerprint().Add(text).Finish(), FirstAttemptOf(text), fingerprint};
}

Token Token::ForRow(int64_t index) const {
  return {index == 0 ? id : Fingerprint().Add(id).Add(index).Finish(), first_attempt, fingerprint};
}

std::optional<std::string_view> TokenIn(const std::map<std::string, std::string>& attributes) {
  const auto entry = attributes.find("cellar.token");
  if (entry == attributes.end()) return std::nullopt;
  return entry->second;
}

}  // namespace cellar
