#include "cli/rows/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <stdexcept>

namespace cellar::rows {
namespace {

using Character = boost::locale::utf::code_point;
constexpr Character kLastCharacter = 0x10FFFF;

// Above kLastCharacter if the bytes are not UTF-8.
Character Decode(const char*& next, const char* end) { return boost::locale::utf::utf_traits<char>::decode(next, end); }

bool IsControlOrInvalid(Character character) {
  return character < ' ' || (character >= 0x7F && character < 0xA0) || character > kLastCharacter;
}

// Marks of direction, separators of lines, and spaces without width.
bool IsInvisible(Character character) {
  return character == 0x061C || character == 0x200B || character == 0x200E || character == 0x200F ||
         (character >= 0x2028 && character <= 0x202E) || (character >= 0x2060 && character <= 0x2069) ||
         character == 0xFEFF;
}

std::string Escape(std::string_view bytes, std::string_view backslash) {
  std::string out;
  for (const char* next = bytes.begin(); next != bytes.end();) {
    const char* const start = next;
    const Character character = Decode(next, bytes.end());
    if (character == '\\') {
      out += backslash;
    } else if (IsControlOrInvalid(character) || IsInvisible(character)) {
      out += EscapedByte(*start);
      next = start + 1;
    } else {
      out.append(start, next);
    }
  }
  return out;
}

bool IsHex(std::string_view text) { return text.size() % 2 == 0 && std::ranges::all_of(text, absl::ascii_isxdigit); }

}  // namespace

bool IsText(std::string_view bytes) {
  for (const char* next = bytes.begin(); next != bytes.end();) {
    if (*next >= ' ' && *next <= '~') {
      ++next;
      continue;
    }
    const Character character = Decode(next, bytes.end());
    if (IsControlOrInvalid(character) && character != '\t' && character != '\n' && character != '\r') return false;
  }
  return true;
}

std::string Escaped(std::string_view bytes) { return Escape(bytes, "\\\\"); }

std::string Printable(std::string_view message) { return Escape(message, "\\"); }

std::string EscapedByte(char byte) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  return {'\\', 'x', kDigits[static_cast<uint8_t>(byte) / 16], kDigits[static_cast<uint8_t>(byte) % 16]};
}

std::string Cited(std::string_view bytes) {
  constexpr size_t kShownBytes = 100;
  return fmt::format("'{}{}'", Printable(bytes.substr(0, kShownBytes)), bytes.size() > kShownBytes ? "..." : "");
}

std::string Hex(std::string_view bytes) { return absl::BytesToHexString({bytes.data(), bytes.size()}); }

std::string Unescaped(std::string_view text) {
  std::string bytes;
  std::string_view rest = text;
  for (size_t at = rest.find('\\'); at != std::string_view::npos; at = rest.find('\\')) {
    bytes += rest.substr(0, at);
    rest.remove_prefix(at + 1);
    if (rest.starts_with('\\')) {
      bytes += '\\';
      rest.remove_prefix(1);
    } else if (rest.starts_with('x') && rest.size() >= 3 && IsHex(rest.substr(1, 2))) {
      bytes += FromHex(rest.substr(1, 2));
      rest.remove_prefix(3);
    } else {
      throw std::invalid_argument(Cited(text) + R"( has a bad escape; \xNN is a byte, and \\ is a backslash)");
    }
  }
  return bytes.append(rest);
}

std::string FromHex(std::string_view text) {
  if (!IsHex(text)) throw std::invalid_argument(Cited(text) + " is not pairs of hexadecimal digits");
  return absl::HexStringToBytes({text.data(), text.size()});
}

}  // namespace cellar::rows
