#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cellar::java_regex {

// The flags of java.util.regex.Pattern that can be honoured.
constexpr int32_t kCaseInsensitive = 2;
constexpr int32_t kMultiline = 8;  // Only while there is no ^ or $ for it to change.
constexpr int32_t kLiteral = 16;
constexpr int32_t kDotAll = 32;
constexpr int32_t kUnicodeCase = 64;

struct Translation {
  std::string re2;
  // `re2` has the end of the text for Java's $, which also matches before a final line break. So a text with one must
  // be tried both with and without it.
  bool has_dollar = false;
  std::string required_prefix;
  // The work of compiling `re2`, in about the instructions it would have with every repeat written out.
  size_t expanded_size = 0;
};

// Rewrites a pattern so that RE2 finds it in the same texts as Java does. The two read much of the same syntax
// differently, so nothing is passed through. Throws kInvalidArgument, naming what is wrong or cannot be done, or
// kTooLarge.
Translation Translate(std::string_view pattern, int32_t flags);

}  // namespace cellar::java_regex
