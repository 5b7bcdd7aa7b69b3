#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "model/filter/character_set.h"

namespace cellar::java_regex {

// Reads the parts of a Java pattern that stand for one character. Everything throws kInvalidArgument.
class RegexReader {
 public:
  using Member = std::variant<char32_t, CharacterSet>;

  // With `literal`, nothing in the pattern is syntax.
  RegexReader(std::string_view pattern, bool literal) : pattern_(pattern), rest_(pattern), literal_(literal) {}

  [[nodiscard]] bool AtEnd() const { return rest_.empty(); }
  // Whether this comes next as syntax, and so not between \Q and \E.
  [[nodiscard]] bool Sees(std::string_view syntax) const { return !literal_ && !quoting_ && rest_.starts_with(syntax); }
  bool Take(std::string_view syntax);
  // Also passes `end`.
  std::string_view TakeUntil(char end);
  char32_t TakeCharacter();
  // Passes any \Q and \E that come next.
  void TakeQuoteMarks();

  // A character or an escape.
  Member TakeMember(bool ignore_case);
  // What follows [ or [^, with the closing bracket.
  CharacterSet TakeClass(bool ignore_case);

  [[noreturn]] void ThrowMalformed(std::string_view problem) const;
  [[noreturn]] void ThrowUnsupported(std::string_view feature) const;

 private:
  Member TakeEscape(bool ignore_case);
  CharacterSet TakeProperty(bool negated, bool ignore_case);
  char32_t TakeCodeUnits();
  char32_t TakeNumber(int base, size_t least_digits, size_t most_digits);
  void TakeRange(CharacterSet& set, bool ignore_case);

  std::string_view pattern_;
  std::string_view rest_;
  bool literal_;
  bool quoting_ = false;
};

}  // namespace cellar::java_regex
