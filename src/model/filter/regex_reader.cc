#include "model/filter/regex_reader.h"

#include <absl/strings/ascii.h>

#include <charconv>

#include "base/error.h"
#include "model/filter/utf8.h"

namespace cellar::java_regex {

bool RegexReader::Take(std::string_view syntax) {
  if (!Sees(syntax)) return false;
  rest_.remove_prefix(syntax.size());
  return true;
}

std::string_view RegexReader::TakeUntil(char end) {
  const size_t length = rest_.find(end);
  if (length == std::string_view::npos) ThrowMalformed(fmt::format("no closing {}", end));
  const std::string_view taken = rest_.substr(0, length);
  rest_.remove_prefix(length + 1);
  return taken;
}

char32_t RegexReader::TakeCharacter() {
  if (AtEnd()) ThrowMalformed("an unfinished group, class or escape");
  return TakeCodePoint(rest_);
}

void RegexReader::TakeQuoteMarks() {
  while (!literal_ && rest_.starts_with(quoting_ ? "\\E" : "\\Q")) {
    rest_.remove_prefix(2);
    quoting_ = !quoting_;
  }
}

RegexReader::Member RegexReader::TakeMember(bool ignore_case) {
  Member member = Take("\\") ? TakeEscape(ignore_case) : TakeCharacter();
  TakeQuoteMarks();
  return member;
}

RegexReader::Member RegexReader::TakeEscape(bool ignore_case) {
  constexpr std::u32string_view kControlNames = U"aefnrt";
  constexpr std::u32string_view kControls = U"\a\x1b\f\n\r\t";
  const char32_t letter = TakeCharacter();
  if (letter >= 0x80 || !absl::ascii_isalnum(letter)) return letter;
  if (const size_t index = kControlNames.find(letter); index != std::u32string_view::npos) return kControls[index];
  if (std::optional<CharacterSet> set = CharacterSet::OfEscape(letter)) return std::move(*set);
  switch (letter) {
    case '0':
      return TakeNumber(8, 1, !rest_.empty() && rest_.front() <= '3' ? 3 : 2);
    case 'c':
      return static_cast<char32_t>(TakeCharacter() ^ 0x40);
    case 'p':
    case 'P':
      return TakeProperty(letter == 'P', ignore_case);
    case 'u':
      return TakeCodeUnits();
    case 'x': {
      if (!Take("{")) return TakeNumber(16, 2, 2);
      const char32_t code = TakeNumber(16, 1, 8);
      if (code > 0x10ffff || !Take("}")) ThrowMalformed("a bad \\x{...}");
      return code;
    }
    default:
      if (letter == 'k' || absl::ascii_isdigit(letter)) ThrowUnsupported("a backreference");
      ThrowUnsupported(fmt::format("the escape \\{}", static_cast<char>(letter)));
  }
}

CharacterSet RegexReader::TakeProperty(bool negated, bool ignore_case) {
  std::string_view name = rest_.substr(0, 1);
  if (Take("{")) {
    name = TakeUntil('}');
  } else {
    TakeCharacter();
  }
  std::optional<CharacterSet> set = CharacterSet::OfProperty(name, negated, ignore_case);
  if (!set) ThrowUnsupported(fmt::format("the character property {}", Quoted(name)));
  return std::move(*set);
}

// UTF-16: a character above U+FFFF is two escapes.
char32_t RegexReader::TakeCodeUnits() {
  const char32_t first = TakeNumber(16, 4, 4);
  if (first < 0xd800 || first > 0xdfff) return first;
  const char32_t second = Take("\\u") ? TakeNumber(16, 4, 4) : 0;
  if (first >= 0xdc00 || second < 0xdc00 || second > 0xdfff) ThrowUnsupported("half of a surrogate pair");
  return 0x10000 + ((first - 0xd800) << 10) + (second - 0xdc00);
}

char32_t RegexReader::TakeNumber(int base, size_t least_digits, size_t most_digits) {
  const std::string_view digits = rest_.substr(0, most_digits);
  uint32_t number = 0;
  const size_t length = std::from_chars(digits.begin(), digits.end(), number, base).ptr - digits.begin();
  if (length < least_digits) ThrowMalformed("too few digits in an escape");
  rest_.remove_prefix(length);
  return number;
}

CharacterSet RegexReader::TakeClass(bool ignore_case) {
  CharacterSet set;
  // A class inside a class only adds its members. Straight after an opening bracket, a closing one is a member.
  bool just_opened = true;
  for (size_t open = 1; open > 0;) {
    TakeQuoteMarks();
    if (Sees("&&")) ThrowUnsupported("an intersection of classes (&&)");
    if (Sees("[^")) ThrowUnsupported("a negated class inside a class");
    if (Take("[")) {
      ++open;
      just_opened = true;
    } else if (!std::exchange(just_opened, false) && Take("]")) {
      --open;
    } else {
      TakeRange(set, ignore_case);
    }
  }
  return set;
}

void RegexReader::TakeRange(CharacterSet& set, bool ignore_case) {
  const Member first = TakeMember(ignore_case);
  if (const auto* several = std::get_if<CharacterSet>(&first)) return set.Add(*several);
  Member last = first;
  if (!Sees("-]") && !Sees("-[") && Take("-")) {
    TakeQuoteMarks();
    last = TakeMember(ignore_case);
  }
  const auto* most = std::get_if<char32_t>(&last);
  if (!most || *most < std::get<char32_t>(first)) ThrowMalformed("a bad range of characters");
  set.Add(std::get<char32_t>(first), *most);
}

void RegexReader::ThrowMalformed(std::string_view problem) const {
  throw Error(Code::kInvalidArgument, "the regular expression {} has {} near its byte {}", Quoted(pattern_), problem,
              pattern_.size() - rest_.size());
}

void RegexReader::ThrowUnsupported(std::string_view feature) const {
  throw Error(Code::kInvalidArgument, "the regular expression {} has {}, which is not supported", Quoted(pattern_),
              feature);
}

}  // namespace cellar::java_regex
