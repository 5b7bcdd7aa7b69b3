#include "cli/rows/sheet_text.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "cli/rows/text.h"

namespace cellar::rows {
namespace {

bool StartsFormula(std::string_view text) {
  // Some spreadsheets take the full-width signs too.
  constexpr auto kSigns = std::to_array<std::string_view>({"=", "+", "-", "@", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"});
  return std::ranges::any_of(kSigns, [text](std::string_view sign) { return text.starts_with(sign); });
}

bool IsNegativeNumber(std::string_view text) {
  const auto is_digits = [](std::string_view part) {
    return !part.empty() && std::ranges::all_of(part, absl::ascii_isdigit);
  };
  const size_t point = text.find('.');
  return text.starts_with('-') && is_digits(text.substr(1, point - 1)) &&
         (point == std::string_view::npos || is_digits(text.substr(point + 1)));
}

bool IsSeparator(char byte) { return byte == ',' || byte == ';' || byte == '\t' || byte == '\n' || byte == '\r'; }

// A spreadsheet that splits at another separator than ours ignores our quotes. This is where one would find a formula.
size_t FindInnerFormula(std::string_view text, char delimiter, size_t from = 0) {
  bool at_start = false;
  for (size_t i = from; i < text.size(); ++i) {
    if (at_start && StartsFormula(text.substr(i))) return i;
    if (text[i] != ' ' && text[i] != '"' && text[i] != delimiter) at_start = IsSeparator(text[i]);
  }
  // Past a tab, it would find the next field.
  return at_start && delimiter == '\t' ? text.size() - 1 : std::string_view::npos;
}

// Most fields are, and then one quick pass is enough.
bool IsPlain(std::string_view bytes) {
  static constexpr auto kSpecial = [] {
    std::array<bool, 256> special{};
    for (size_t byte = 0; byte < special.size(); ++byte)
      special[byte] = byte < ' ' || byte > '~' || byte == '"' || byte == ',' || byte == ';';
    return special;
  }();
  return !bytes.empty() && absl::ascii_isalnum(bytes.front()) &&
         std::ranges::none_of(bytes, [](uint8_t byte) { return kSpecial[byte]; });
}

bool NeedsMark(std::string_view bytes, char delimiter) {
  if (bytes.empty() || bytes.front() == '\'' || bytes.front() == '\t' || bytes.front() == '\r' || !IsText(bytes))
    return true;
  const std::string_view trimmed = bytes.substr(std::min(bytes.find_first_not_of(" \t\r\n\""), bytes.size()));
  return StartsFormula(trimmed) || FindInnerFormula(bytes, delimiter) != std::string_view::npos;
}

std::string Marked(std::string_view bytes, char delimiter) {
  const std::string escaped = Escaped(bytes);
  std::string out = "'";
  size_t done = 0;
  for (size_t at = FindInnerFormula(escaped, delimiter); at != std::string::npos;
       at = FindInnerFormula(escaped, delimiter, done)) {
    out.append(escaped, done, at - done);
    done = at + (absl::ascii_isascii(escaped[at]) ? 1 : 3);
    for (; at < done; ++at) out += EscapedByte(escaped[at]);
  }
  return out.append(escaped, done);
}

void AppendQuoted(std::string& out, std::string_view text) {
  if (std::ranges::none_of(text, [](char byte) { return byte == '"' || IsSeparator(byte); })) {
    out += text;
    return;
  }
  out += '"';
  for (const char byte : text) out.append(byte == '"' ? 2 : 1, byte);
  out += '"';
}

}  // namespace

void AppendField(std::string& out, std::string_view bytes, char delimiter) {
  if (IsPlain(bytes)) {
    out += bytes;
  } else if (NeedsMark(bytes, delimiter)) {
    AppendQuoted(out, Marked(bytes, delimiter));
  } else {
    AppendQuoted(out, bytes);
  }
}

// Only after the key: at the start of a line, a wrong split would join the sign to the fields that follow.
void AppendValue(std::string& out, std::string_view bytes, char delimiter) {
  if (IsNegativeNumber(bytes)) {
    out += bytes;
  } else {
    AppendField(out, bytes, delimiter);
  }
}

std::string Unmarked(std::string field) {
  if (field.starts_with('\'')) return Unescaped(std::string_view(field).substr(1));
  return field;
}

}  // namespace cellar::rows
