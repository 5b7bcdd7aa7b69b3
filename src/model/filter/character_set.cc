#include "model/filter/character_set.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

namespace cellar::java_regex {
namespace {

using std::string_view_literals::operator""sv;
using NamedPairs = std::pair<std::string_view, std::u32string_view>;

constexpr char32_t kLastCharacter = 0x10ffff;

constexpr std::array<NamedPairs, 5> kEscapes = {{
    {"d", U"09"},
    {"h", U"\t\t  \xa0\xa0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000"},
    {"s", U"\t\r  "},
    {"v", U"\n\r\x85\x85\u2028\u2029"},
    {"w", U"09AZ__az"},
}};

constexpr std::array<NamedPairs, 13> kPosixClasses = {{
    {"ASCII", U"\0\x7f"sv},
    {"Alnum", U"09AZaz"},
    {"Alpha", U"AZaz"},
    {"Blank", U"\t\t  "},
    {"Cntrl", U"\0\x1f\x7f\x7f"sv},
    {"Digit", U"09"},
    {"Graph", U"!~"},
    {"Lower", U"az"},
    {"Print", U" ~"},
    {"Punct", U"!/:@[`{~"},
    {"Space", U"\t\r  "},
    {"Upper", U"AZ"},
    {"XDigit", U"09AFaf"},
}};

// Empty if the name is not there.
std::u32string_view PairsNamed(std::span<const NamedPairs> table, std::string_view name) {
  const auto entry = std::ranges::find(table, name, &NamedPairs::first);
  return entry == table.end() ? U"" : entry->second;
}

}  // namespace

CharacterSet::CharacterSet(std::u32string_view pairs) {
  for (; !pairs.empty(); pairs.remove_prefix(2)) Add(pairs[0], pairs[1]);
}

CharacterSet CharacterSet::Named(std::u32string_view pairs, bool negated) {
  CharacterSet set(pairs);
  set.has_named_class_ = true;
  if (!negated) return set;
  char32_t next = 0;
  for (const auto& [first, last] : std::exchange(set.ranges_, {})) {
    if (first > next) set.Add(next, first - 1);
    next = last + 1;
  }
  set.Add(next, kLastCharacter);
  return set;
}

std::optional<CharacterSet> CharacterSet::OfEscape(char32_t letter) {
  if (letter >= 0x80) return std::nullopt;
  const std::u32string_view pairs = PairsNamed(kEscapes, std::string(1, absl::ascii_tolower(letter)));
  if (pairs.empty()) return std::nullopt;
  return Named(pairs, absl::ascii_isupper(letter));
}

std::optional<CharacterSet> CharacterSet::OfProperty(std::string_view name, bool negated, bool ignore_case) {
  if (ignore_case && (name == "Lower" || name == "Upper")) name = "Alpha";
  if (const std::u32string_view pairs = PairsNamed(kPosixClasses, name); !pairs.empty()) return Named(pairs, negated);
  // Java writes a script as IsGreek, and a category as Lu or IsLu. RE2 refuses the names that it lacks.
  if (name.starts_with("Is")) name.remove_prefix(2);
  // Java's C has the unassigned characters, and RE2's has not.
  if (name == "C" || !std::ranges::all_of(name, [](char c) { return absl::ascii_isalpha(c) || c == '_'; })) {
    return std::nullopt;
  }
  CharacterSet set = Named({}, false);
  if (ignore_case && (name == "Ll" || name == "Lt" || name == "Lu")) {
    if (negated) return std::nullopt;
    set.properties_ = R"(\p{Ll}\p{Lt}\p{Lu})";
  } else {
    set.properties_ = fmt::format("\\{}{{{}}}", negated ? 'P' : 'p', name);
  }
  return set;
}

void CharacterSet::Add(const CharacterSet& other) {
  ranges_.insert(ranges_.end(), other.ranges_.begin(), other.ranges_.end());
  properties_ += other.properties_;
  has_named_class_ |= other.has_named_class_;
}

void CharacterSet::AddOtherAsciiCase() {
  constexpr char32_t kCaseBit = U'a' ^ U'A';
  for (const auto& [first, last] : std::vector(ranges_)) {
    for (const auto& [a, z] : {std::pair(U'a', U'z'), std::pair(U'A', U'Z')}) {
      if (first <= z && last >= a) Add(std::max(first, a) ^ kCaseBit, std::min(last, z) ^ kCaseBit);
    }
  }
}

bool CharacterSet::MayHoldLineBreak() const {
  for (const auto& [least, most] : LineBreaks().ranges_) {
    for (const auto& [first, last] : ranges_) {
      if (first <= most && last >= least) return true;
    }
  }
  return !properties_.empty();
}

size_t CharacterSet::ExpandedSize(bool folded) const {
  // That of \pL, the largest.
  constexpr size_t kPropertySize = 1200;
  size_t size = kPropertySize * std::ranges::count(properties_, '{');
  for (const auto& [first, last] : ranges_) {
    if (last < 0x80) {
      size += 1;
    } else if (first == last) {
      size += 3;
    } else {
      size += kWideRangeSize + (folded ? std::min<size_t>(last - first, kPropertySize) : 0);
    }
  }
  return size;
}

std::string CharacterSet::Re2Members() const {
  std::string members = properties_;
  for (const auto& [first, last] : ranges_) {
    members += fmt::format("\\x{{{:x}}}", uint32_t{first});
    if (last != first) members += fmt::format("-\\x{{{:x}}}", uint32_t{last});
  }
  return members;
}

}  // namespace cellar::java_regex
