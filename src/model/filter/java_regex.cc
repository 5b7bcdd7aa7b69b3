#include "model/filter/java_regex.h"

#include <absl/strings/numbers.h>

#include <algorithm>

#include "base/error.h"
#include "model/filter/limits.h"
#include "model/filter/regex_reader.h"

namespace cellar::java_regex {
namespace {

// RE2 builds a tree of the whole pattern before its memory limit applies.
constexpr size_t kPatternSourceBytesMax = 16 * kKiB;

// Part of a pattern, translated.
struct Piece {
  std::string re2;
  bool needs_text = false;
  bool may_take_line_break = false;
  bool has_dollar = false;
  // Set if it matches exactly this one ASCII character.
  std::optional<char> literal = std::nullopt;
  size_t expanded_size = 1;
};

// RE2's work on a run of optional copies grows faster than their number.
constexpr size_t kOptionalCopySize = 8;

constexpr std::string_view kTextStart = "\\A";

class Translator {
 public:
  Translator(std::string_view pattern, int32_t flags) : reader_(pattern, (flags & kLiteral) != 0), flags_(flags) {}

  Translation Run() {
    if (const int32_t others = flags_ & ~(kCaseInsensitive | kMultiline | kLiteral | kDotAll | kUnicodeCase)) {
      reader_.ThrowUnsupported(fmt::format("the flag {}", others));
    }
    Piece whole = Alternatives(0);
    if (!reader_.AtEnd()) reader_.ThrowMalformed("an unmatched )");
    if (whole.has_dollar && has_text_end_) reader_.ThrowUnsupported("both $ and \\z");
    return {std::move(whole.re2), whole.has_dollar, std::move(required_prefix_), whole.expanded_size};
  }

 private:
  [[nodiscard]] bool Has(int32_t flag) const { return (flags_ & flag) != 0; }
  [[nodiscard]] bool FoldsUnicode() const { return Has(kCaseInsensitive) && Has(kUnicodeCase); }

  Piece Alternatives(int depth) {
    FilterLimits::CheckDepth(depth);
    Piece all = Sequence(depth);
    while (reader_.Take("|")) {
      const Piece next = Sequence(depth);
      all.re2 += '|' + next.re2;
      FilterLimits::CheckExpandedSize(all.expanded_size += next.expanded_size);
      all.needs_text &= next.needs_text;
      all.may_take_line_break |= next.may_take_line_break;
      all.has_dollar |= next.has_dollar;
      if (depth == 0) required_prefix_.clear();
    }
    return all;
  }

  Piece Sequence(int depth) {
    Piece all;
    bool in_prefix = false;
    for (reader_.TakeQuoteMarks(); !reader_.AtEnd() && !reader_.Sees("|") && !reader_.Sees(")");) {
      const Piece next = Repeated(Atom(depth));
      if (all.has_dollar) CheckFollowsDollar(next);
      if (in_prefix && next.literal) {
        required_prefix_.push_back(*next.literal);
      } else {
        in_prefix = depth == 0 && all.re2.empty() && next.re2 == kTextStart;
      }
      all.re2 += next.re2;
      FilterLimits::CheckExpandedSize(all.expanded_size += next.expanded_size);
      all.needs_text |= next.needs_text;
      all.may_take_line_break |= next.may_take_line_break;
      all.has_dollar |= next.has_dollar;
      reader_.TakeQuoteMarks();
    }
    return all;
  }

  // Java could match the final line break after its $, but it is cut off to make $ match.
  void CheckFollowsDollar(const Piece& piece) const {
    if (piece.needs_text && piece.may_take_line_break) reader_.ThrowUnsupported("a possible line break after $");
  }

  Piece Repeated(Piece piece) {
    if (piece.re2.empty()) return piece;
    reader_.TakeQuoteMarks();
    std::string quantifier;
    uint32_t least = 0;
    uint32_t copies = 1;
    if (reader_.Take("*")) {
      quantifier = "*";
    } else if (reader_.Take("?")) {
      quantifier = "?";
    } else if (reader_.Take("+")) {
      quantifier = "+";
      least = 1;
    } else if (reader_.Take("{")) {
      quantifier = Counts(least, copies);
    } else {
      return piece;
    }
    if (reader_.Sees("+")) reader_.ThrowUnsupported("a possessive quantifier");
    // Laziness changes where a match ends, but not whether there is one.
    reader_.Take("?");
    if (piece.has_dollar && least > 1) CheckFollowsDollar(piece);
    // What is repeated no times is still parsed and kept.
    const size_t size = (piece.expanded_size * std::max(copies, 1U)) + (kOptionalCopySize * (copies - least));
    return {fmt::format("(?:{}){}", piece.re2, quantifier),
            piece.needs_text && least > 0,
            piece.may_take_line_break,
            piece.has_dollar,
            std::nullopt,
            size};
  }

  std::string Counts(uint32_t& least, uint32_t& copies) {
    const std::string_view counts = reader_.TakeUntil('}');
    const size_t comma = counts.find(',');
    least = Count(counts.substr(0, comma));
    copies = least + 1;
    if (comma == counts.size() - 1) return fmt::format("{{{},}}", least);
    const uint32_t most = comma == std::string_view::npos ? least : Count(counts.substr(comma + 1));
    if (most < least) reader_.ThrowMalformed("counts that run backwards");
    copies = most;
    return fmt::format("{{{},{}}}", least, most);
  }

  [[nodiscard]] uint32_t Count(std::string_view digits) const {
    uint32_t count = 0;
    if (digits.find_first_not_of("0123456789") != std::string_view::npos ||
        !absl::SimpleAtoi({digits.data(), digits.size()}, &count)) {
      reader_.ThrowMalformed("a bad count in braces");
    }
    // RE2 refuses this many, but would read a much longer number as plain text.
    return std::min(count, 9999U);
  }

  Piece Atom(int depth) {
    if (reader_.Take("(")) return Group(depth);
    if (reader_.Take("[^")) return Class(true);
    if (reader_.Take("[")) return Class(false);
    if (reader_.Take(".")) return Has(kDotAll) ? AnyCharacter() : Step(CharacterSet::LineBreaks(), true);
    if (std::optional<Piece> anchor = Anchor()) return std::move(*anchor);
    for (const std::string_view quantifier : {"*", "+", "?", "{"}) {
      if (reader_.Take(quantifier)) reader_.ThrowMalformed("a quantifier with nothing to repeat");
    }
    const RegexReader::Member member = reader_.TakeMember(Has(kCaseInsensitive));
    if (const auto* set = std::get_if<CharacterSet>(&member)) return Step(*set, false);
    const char32_t character = std::get<char32_t>(member);
    CharacterSet set;
    set.Add(character, character);
    Piece piece = Step(set, false);
    if (character < 0x80 && !Has(kCaseInsensitive)) piece.literal = static_cast<char>(character);
    return piece;
  }

  static Piece AnyCharacter() { return {"(?s:.)", true, true, false, std::nullopt, kWideRangeSize}; }

  std::optional<Piece> Anchor() {
    if (Has(kMultiline) && (reader_.Sees("^") || reader_.Sees("$"))) {
      reader_.ThrowUnsupported("^ or $ in multiline mode");
    }
    if (reader_.Take("^") || reader_.Take("\\A")) return Piece{std::string(kTextStart)};
    if (reader_.Take("$") || reader_.Take("\\Z")) return Piece{"\\z", false, false, true};
    if (reader_.Take("\\b")) return Piece{"\\b"};
    if (reader_.Take("\\B")) return Piece{"\\B"};
    if (!reader_.Take("\\z")) return std::nullopt;
    has_text_end_ = true;
    return Piece{"\\z"};
  }

  Piece Class(bool negated) {
    CharacterSet set = reader_.TakeClass(Has(kCaseInsensitive));
    if (FoldsUnicode() && set.has_named_class()) reader_.ThrowUnsupported("a named class in brackets under (?iu)");
    return Step(std::move(set), negated);
  }

  // RE2 ignores case throughout Unicode. Java does so only when asked, and never in a named class.
  [[nodiscard]] Piece Step(CharacterSet set, bool negated) const {
    if (Has(kCaseInsensitive)) set.AddOtherAsciiCase();
    std::string re2 = fmt::format("[{}{}]", negated ? "^" : "", set.Re2Members());
    const bool folded = FoldsUnicode() && !set.has_named_class();
    if (folded) re2 = fmt::format("(?i:{})", re2);
    const size_t size = set.ExpandedSize(folded) + (negated ? kWideRangeSize : 0);
    return {std::move(re2), true, negated || set.MayHoldLineBreak(), false, std::nullopt, size};
  }

  Piece Group(int depth) {
    if (reader_.Sees("?=") || reader_.Sees("?!")) reader_.ThrowUnsupported("a lookahead");
    if (reader_.Sees("?<=") || reader_.Sees("?<!")) reader_.ThrowUnsupported("a lookbehind");
    if (reader_.Sees("?>")) reader_.ThrowUnsupported("an atomic group");
    const int32_t outer_flags = flags_;
    if (reader_.Take("?<")) {
      reader_.TakeUntil('>');
    } else if (reader_.Take("?")) {
      TakeFlags();
      // Flags that stand alone last to the end of the enclosing group.
      if (reader_.Take(")")) return {};
      reader_.Take(":");
    }
    Piece inside = Alternatives(depth + 1);
    if (!reader_.Take(")")) reader_.ThrowMalformed("no closing )");
    flags_ = outer_flags;
    inside.re2 = fmt::format("(?:{})", inside.re2);
    return inside;
  }

  void TakeFlags() {
    bool on = true;
    while (!reader_.Sees(")") && !reader_.Sees(":")) {
      if (reader_.Take("-")) {
        on = false;
      } else {
        const int32_t flag = FlagNamed(reader_.TakeCharacter());
        flags_ = on ? flags_ | flag : flags_ & ~flag;
      }
    }
  }

  [[nodiscard]] int32_t FlagNamed(char32_t letter) const {
    switch (letter) {
      case 'i':
        return kCaseInsensitive;
      case 'm':
        return kMultiline;
      case 's':
        return kDotAll;
      case 'u':
        return kUnicodeCase;
      case 'c':
      case 'd':
      case 'x':
      case 'U':
        reader_.ThrowUnsupported(fmt::format("the flag (?{})", static_cast<char>(letter)));
      default:
        reader_.ThrowMalformed("an unknown flag");
    }
  }

  RegexReader reader_;
  int32_t flags_;
  bool has_text_end_ = false;
  std::string required_prefix_;
};

}  // namespace

Translation Translate(std::string_view pattern, int32_t flags) {
  if (pattern.size() > kPatternSourceBytesMax) {
    throw Error(Code::kTooLarge, "a regular expression is {} bytes, over the limit of {}", pattern.size(),
                kPatternSourceBytesMax);
  }
  return Translator(pattern, flags).Run();
}

}  // namespace cellar::java_regex
