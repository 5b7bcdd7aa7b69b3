#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cellar::java_regex {

// The expanded size of a range beyond ASCII, which takes several sequences of UTF-8.
constexpr size_t kWideRangeSize = 8;

// The characters that one step of a regular expression accepts.
class CharacterSet {
 public:
  CharacterSet() = default;
  // From pairs of first and last characters, in rising order.
  explicit CharacterSet(std::u32string_view pairs);

  static CharacterSet LineBreaks() { return CharacterSet(U"\n\n\r\r\x85\x85\u2028\u2029"); }
  // What \d, \S and the like stand for, by their letter.
  static std::optional<CharacterSet> OfEscape(char32_t letter);
  // What \p{name} stands for, or with `negated` \P{name}.
  static std::optional<CharacterSet> OfProperty(std::string_view name, bool negated, bool ignore_case);

  void Add(char32_t first, char32_t last) { ranges_.emplace_back(first, last); }
  void Add(const CharacterSet& other);
  void AddOtherAsciiCase();

  [[nodiscard]] bool MayHoldLineBreak() const;
  // Whether any of it comes from an escape or a property.
  [[nodiscard]] bool has_named_class() const { return has_named_class_; }
  // About the number of RE2's instructions for it. `folded` is for a set that RE2 closes under case.
  [[nodiscard]] size_t ExpandedSize(bool folded) const;
  // What goes between RE2's brackets.
  [[nodiscard]] std::string Re2Members() const;

 private:
  static CharacterSet Named(std::u32string_view pairs, bool negated);

  std::vector<std::pair<char32_t, char32_t>> ranges_;
  // Unicode's classes, for which RE2 has the tables.
  std::string properties_;
  bool has_named_class_ = false;
};

}  // namespace cellar::java_regex
