#include "model/filter/utf8.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace cellar {
namespace {

constexpr char32_t kReplacement = 0xfffd;

void AppendCodePoint(std::string& out, char32_t code) {
  if (code < 0x80) {
    out.push_back(static_cast<char>(code));
    return;
  }
  int trailing = 1 + (code >= 0x800) + (code >= 0x10000);
  out.push_back(static_cast<char>((0xff80 >> trailing) | (code >> (6 * trailing))));
  while (trailing-- > 0) out.push_back(static_cast<char>(0x80 | ((code >> (6 * trailing)) & 0x3f)));
}

}  // namespace

bool IsAscii(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](uint8_t byte) { return byte < 0x80; });
}

char32_t TakeCodePoint(std::string_view& bytes) {
  const uint8_t lead = bytes.front();
  bytes.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (lead < 0xc2 || lead > 0xf4) return kReplacement;
  // The second byte's range rules out overlong forms and anything past U+10FFFF.
  uint8_t least = 0x80;
  if (lead == 0xe0) least = 0xa0;
  if (lead == 0xf0) least = 0x90;
  uint8_t most = lead == 0xf4 ? 0x8f : 0xbf;
  const int length = std::countl_one(lead);
  char32_t code = lead & (0x7f >> length);
  for (int taken = 1; taken < length; ++taken, least = 0x80, most = 0xbf) {
    const uint8_t next = bytes.empty() ? 0 : bytes.front();
    if (next < least || next > most) return kReplacement;
    bytes.remove_prefix(1);
    code = (code << 6) | (next & 0x3f);
  }
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return is_surrogate ? kReplacement : code;
}

std::string AsUtf8(std::string_view bytes, bool latin1) {
  std::string text;
  text.reserve(bytes.size());
  if (latin1) {
    for (const uint8_t byte : bytes) AppendCodePoint(text, byte);
  } else {
    while (!bytes.empty()) AppendCodePoint(text, TakeCodePoint(bytes));
  }
  return text;
}

}  // namespace cellar
