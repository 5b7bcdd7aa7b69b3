// The answers here are those of Java's Pattern and of HBase's comparators.

#include <gtest/gtest.h>

#include "base/error.h"
#include "model/filter/comparison.h"
#include "model/filter/java_regex.h"
#include "model/filter/pattern.h"
#include "support/helpers.h"

namespace cellar::test {
namespace {

bool Equal(Comparison::Kind kind, std::string operand, std::string_view subject) {
  Comparison test{Comparison::Op::kEqual, kind, std::move(operand)};
  test.Compile();
  return test.Passes(subject);
}

TEST(FilterRegex, MatchesWhatJavaMatches) {
  struct Case {
    std::string_view pattern, found_in, not_found_in;
  };
  constexpr auto kCases = std::to_array<Case>({
      {"a$", "a\r\n", "a\n\n"},
      {"a\\Z", "a\u2028", "a\n\r"},
      {"a\\z", "a", "a\n"},
      {"^(\\d+(\\.|$)){2}", "1.2\n", "1.x"},
      {"a.b", "a\nb", "ab"},
      {"(?-s)a.b", "a\tb", "a\rb"},
      {"^\\s$", "\v", "\u00a0"},
      {"^\\v", "\n", " "},
      {"^\\h", "\u00a0", "\n"},
      {"[^\\W\\d]", "_", "1-\u00e9"},
      {"(?i)\u00e9k", "\u00e9K", "\u00c9k"},
      {"(?i)k", "K", "\u212a"},
      {"(?iu)\u00e9", "\u00c9", "e"},
      {"(?iu)\\W", "\u212a", "k"},
      {"(?i)[^a-c]", "d", "B"},
      {"(a(?i)b)c", "aBc", "aBC"},
      {"(?i:a)b", "Ab", "AB"},
      {"[[:alpha:]]", ":", "b"},
      {"[]a-]", "]", "b"},
      {"[a[0-9]]", "5", "["},
      {"^\\p{Upper}", "A", "\u00c9"},
      {"(?i)\\p{Upper}", "a", "1"},
      {"^\\p{Lu}\\pL+$", "\u00c9cole", "\u00e9cole"},
      {"\\p{IsGreek}", "\u03b1", "a"},
      {"\\0101\\x42\\u0043\\x{44}\\e\\cA", "ABCD\x1b\x01", "ABCD"},
      {"\\ud83d\\ude00", "\U0001f600", "\ufffd"},
      {"^\\Q.*\\E+$", ".**", ".*.*"},
      {"^(?<digits>\\d{2,}?)x{0,1}$", "123", "1x"},
      {"^.\\x{fffd}{2}$", "a\xff\xe2\x82", "a\xe2\x82"},
      {"^\\xff", "\u00ff", "\xff"},
  });
  for (const Case& each : kCases) {
    SCOPED_TRACE(each.pattern);
    Pattern pattern(each.pattern, java_regex::kDotAll);
    pattern.Compile();
    EXPECT_TRUE(pattern.IsFoundIn(each.found_in, false));
    EXPECT_FALSE(pattern.IsFoundIn(each.not_found_in, false));
  }
  Pattern latin1("^\\xff\\x80$", 0);
  latin1.Compile();
  EXPECT_TRUE(latin1.IsFoundIn("\xff\x80", true));
}

TEST(FilterRegex, NamesWhatItRefuses) {
  constexpr auto kCases = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"a(?=b)", "lookahead"},
      {"(?<!a)b", "lookbehind"},
      {"(a)\\1", "backreference"},
      {"(?<a>x)\\k<a>", "backreference"},
      {"a{2}+", "possessive quantifier"},
      {"(?>a)", "atomic group"},
      {"[a-z&&[^b]]", "intersection"},
      {"[a[^b]]", "negated class"},
      {"(?iu)[^\\w-]", "named class"},
      {"(?m)^a", "multiline"},
      {"(?x)a b", "(?x)"},
      {"a\\R", "\\R"},
      {"a$\\n", "after $"},
      {"a$|b\\z", "both $ and \\z"},
      {"\\p{InGreek}", "InGreek"},
      {"a{1001}", "1000 times"},
      {"a{999999999}", "1000 times"},
      {"\\pL{25}", "bytes"},
      {"\\pL{500}", "expand"},
      {"(a", "no closing )"},
      {"a)", "unmatched )"},
      {"[a", "unfinished"},
      {"a\\", "unfinished"},
      {"[b-a]", "bad range"},
      {"a{,2}", "bad count"},
      {"*a", "nothing to repeat"},
  });
  for (const auto& [source, mention] : kCases) {
    try {
      Pattern(source, 0).Compile();
      ADD_FAILURE() << source;
    } catch (const Error& error) {
      EXPECT_TRUE(std::string_view(error.what()).find(mention) != std::string_view::npos) << error.what();
    }
  }
  EXPECT_EQ(FailureOf([] { Pattern(std::string(5000, '('), 0); }), Code::kTooLarge);
  EXPECT_EQ(FailureOf([] { Pattern(std::string(20000, 'a'), 0); }), Code::kTooLarge);
}

TEST(FilterRegex, KnowsThePrefixOfItsMatches) {
  EXPECT_EQ(Pattern("^ab\\.c+", 0).required_prefix(), "ab.");
  EXPECT_EQ(Pattern("^a(b|c)d", 0).required_prefix(), "a");
  for (const std::string_view source : {"ab", "^a|b", "b|^a", "^a?", "^?a", "(?i)^a", "(^a)?b"}) {
    EXPECT_EQ(Pattern(source, 0).required_prefix(), "") << source;
  }
}

TEST(FilterComparison, ASubstringIsPlainTextInAnyCase) {
  constexpr auto kSubstring = Comparison::Kind::kSubstring;
  EXPECT_TRUE(Equal(kSubstring, "A.c", "\xff-a.C"));
  EXPECT_FALSE(Equal(kSubstring, "a.c", "abc"));
  EXPECT_TRUE(Equal(kSubstring, "k", "\u212a"));
  EXPECT_TRUE(Equal(kSubstring, "\u00c9(\\E", "\u00e9(\\e"));
  EXPECT_TRUE(Equal(kSubstring, "", ""));
}

TEST(FilterComparison, BitsAreEqualIfAnyIsLeft) {
  using enum Comparison::Kind;
  EXPECT_TRUE(Equal(kBitAnd, "\x01\x06", "\x02\x02"));
  EXPECT_FALSE(Equal(kBitAnd, "\x01\x06", "\x02\x01"));
  EXPECT_FALSE(Equal(kBitAnd, "\x01", "\x01\x01"));
  EXPECT_TRUE(Equal(kBitOr, std::string(1, '\0'), "\x80"));
  EXPECT_FALSE(Equal(kBitXor, "ab", "ab"));
  EXPECT_FALSE(Equal(kNull, "", ""));
}

}  // namespace
}  // namespace cellar::test
