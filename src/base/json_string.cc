#include "base/json_string.h"

#include <fmt/core.h>

#include <boost/locale/utf.hpp>
#include <cstdint>
#include <iterator>

namespace cellar {

void AppendJsonString(std::string& out, std::string_view bytes) {
  constexpr boost::locale::utf::code_point kLastCharacter = 0x10FFFF;
  out.push_back('"');
  const char* plain = bytes.begin();
  for (const char* next = bytes.begin(); next != bytes.end();) {
    const char* const start = next;
    const auto character = boost::locale::utf::utf_traits<char>::decode(next, bytes.end());
    if (character >= ' ' && character != '"' && character != '\\' && character <= kLastCharacter) continue;
    out.append(plain, start);
    plain = next = start + 1;
    if (character == '"' || character == '\\') {
      out.append({'\\', *start});
    } else {
      fmt::format_to(std::back_inserter(out), "\\u{}{:02x}", character < ' ' ? "00" : "dc",
                     static_cast<uint8_t>(*start));
    }
  }
  out.append(plain, bytes.end()).push_back('"');
}

}  // namespace cellar
