#include "service/keys/index_term.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"
#include "model/limits.h"

// An integer's sort key is '+' or '*' for its sign, then its number of digits as a u16, then the digits. After '*',
// which is for negative ones, every bit is flipped. This is stored: never change it.
namespace cellar {
namespace {

constexpr size_t kTermBytesMax = 8 * kKiB;
constexpr char kNegative = '*';
constexpr char kNotNegative = '+';

std::string NormalInteger(std::string_view index, std::string_view text) {
  std::string_view digits = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  if (digits.empty() || !std::ranges::all_of(digits, absl::ascii_isdigit)) {
    throw Error(Code::kInvalidArgument, "a term of index {} must be a whole number, not {}", Quoted(index),
                Quoted(text));
  }
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size() - 1));
  return fmt::format("{}{}", text.starts_with('-') && digits != "0" ? "-" : "", digits);
}

std::string Flipped(std::string bytes) {
  for (char& byte : bytes) byte = static_cast<char>(~byte);
  return bytes;
}

}  // namespace

IndexTerm IndexTerm::Normal(std::string_view index, std::string_view term) {
  if (index.size() > kNameBytesMax || term.size() > kTermBytesMax) {
    throw Error(Code::kTooLarge, "index {} is over the limit of {} bytes for a name or {} for a term", Quoted(index),
                kNameBytesMax, kTermBytesMax);
  }
  IndexTerm normal{std::string(index), std::string(term)};
  absl::AsciiStrToLower(&normal.index);
  if (normal.is_integer()) {
    normal.term = NormalInteger(index, term);
  } else if (!normal.index.ends_with("_bin")) {
    throw Error(Code::kInvalidArgument, "the name of index {} must end in _bin or _int", Quoted(index));
  }
  return normal;
}

IndexTerm IndexTerm::OfSortKey(std::string index, std::string_view key) {
  IndexTerm term{std::move(index), std::string(key)};
  if (term.is_integer()) {
    term.term.erase(0, 1 + sizeof(uint16_t));
    if (key.starts_with(kNegative)) term.term = "-" + Flipped(std::move(term.term));
  }
  return term;
}

std::string IndexTerm::SortKey() const {
  if (!is_integer()) return term;
  const bool is_negative = term.starts_with('-');
  const std::string digits = term.substr(is_negative ? 1 : 0);
  const std::string magnitude = BigEndian(static_cast<uint16_t>(digits.size())) + digits;
  return is_negative ? kNegative + Flipped(magnitude) : kNotNegative + magnitude;
}

}  // namespace cellar
