// or    := and ("OR" and)*
// and   := unary ("AND" unary)*
// unary := ("SKIP" | "WHILE") unary | "(" or ")" | Name "(" [argument ("," argument)*] ")"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "base/error.h"
#include "model/filter/java_regex.h"
#include "model/filter/limits.h"
#include "model/filter/parse.h"

namespace cellar {
namespace {

using Op = Comparison::Op;
using Kind = filters::Combination::Kind;

// Longer ones come before their prefixes.
constexpr std::array<std::pair<std::string_view, Op>, 6> kOperators = {{
    {"<=", Op::kLessOrEqual},
    {">=", Op::kGreaterOrEqual},
    {"!=", Op::kNotEqual},
    {"<", Op::kLess},
    {">", Op::kGreater},
    {"=", Op::kEqual},
}};

class Parser {
 public:
  Parser(std::string_view text, FilterLimits& limits) : limits_(limits), text_(text) { Advance(0); }

  Filter Whole() {
    Filter filter = List(Kind::kOr, 0);
    if (!rest().empty()) ThrowExpected("AND, OR or the end");
    return filter;
  }

 private:
  Filter List(Kind kind, int depth) {
    filters::Combination list{kind, {}};
    do {
      list.members.push_back(kind == Kind::kOr ? List(Kind::kAnd, depth) : Unary(depth));
    } while (TakeWord(kind == Kind::kOr ? "OR" : "AND"));
    if (list.members.size() == 1) return std::move(list.members.front());
    return {std::move(list)};
  }

  Filter Unary(int depth) {
    FilterLimits::CheckDepth(depth);
    if (Take("(")) {
      Filter inside = List(Kind::kOr, depth + 1);
      Expect(")");
      return inside;
    }
    limits_.CountPart();
    const std::string_view name = Word();
    if (name.empty() || name == "AND" || name == "OR") ThrowExpected("a filter");
    const size_t name_position = position_;
    Advance(name.size());
    if (name == "SKIP" || name == "WHILE") {
      filters::Combination wrapper{name == "SKIP" ? Kind::kSkip : Kind::kWhile, {}};
      wrapper.members.push_back(Unary(depth + 1));
      return {std::move(wrapper)};
    }
    Expect("(");
    has_argument_ = false;
    std::optional<Filter> filter = Arguments(name);
    if (!filter) ThrowAt(name_position, fmt::format("there is no filter named {}", Quoted(name)));
    Expect(")");
    return std::move(*filter);
  }

  // Reads the arguments of the named filter. Braces evaluate from left to right.
  std::optional<Filter> Arguments(std::string_view name) {
    if (name == "RowFilter") return Filter{filters::Row{Test()}};
    if (name == "FamilyFilter") return Filter{filters::Family{Test()}};
    if (name == "QualifierFilter") return Filter{filters::Qualifier{Test()}};
    if (name == "ValueFilter") return Filter{filters::Value{Test()}};
    if (name == "PrefixFilter") return Filter{filters::Prefix{String()}};
    if (name == "InclusiveStopFilter") return Filter{filters::InclusiveStop{String()}};
    if (name == "PageFilter") return Filter{filters::Page{Number<int64_t>()}};
    if (name == "ColumnPrefixFilter") return Filter{filters::MultipleColumnPrefix{{String()}}};
    if (name == "MultipleColumnPrefixFilter") return Filter{Prefixes()};
    if (name == "ColumnRangeFilter") return Filter{filters::ColumnRange{{String(), Boolean(), String(), Boolean()}}};
    if (name == "TimestampsFilter") return Filter{Timestamps()};
    if (name == "ColumnValueFilter") return Filter{filters::ColumnValue{ColumnName(), Test()}};
    if (name == "FirstKeyOnlyFilter") return Filter{filters::FirstKeyOnly{}};
    if (name == "ColumnPaginationFilter") return Filter{filters::ColumnPagination{Number<int>(), Number<int>()}};
    if (name == "ColumnCountGetFilter") return Filter{filters::ColumnPagination{Number<int>()}};
    if (name == "KeyOnlyFilter") return Filter{filters::KeyOnly{HasMore() && Boolean()}};
    if (name == "SingleColumnValueFilter") return Filter{SingleColumnValue(false)};
    if (name == "SingleColumnValueExcludeFilter") return Filter{SingleColumnValue(true)};
    if (name == "DependentColumnFilter") return Filter{DependentColumn()};
    return std::nullopt;
  }

  filters::MultipleColumnPrefix Prefixes() {
    std::set<std::string> prefixes;
    while (HasMore()) {
      const auto [prefix, is_new] = prefixes.insert(String());
      if (!is_new) ThrowAt(argument_position_, fmt::format("the prefix {} is repeated", Quoted(*prefix)));
    }
    return {{prefixes.begin(), prefixes.end()}};
  }

  filters::Timestamps Timestamps() {
    filters::Timestamps list;
    while (HasMore()) list.timestamps.push_back(Number<Timestamp>());
    std::ranges::sort(list.timestamps);
    return list;
  }

  filters::SingleColumnValue SingleColumnValue(bool exclude_column) {
    filters::SingleColumnValue filter{.column = ColumnName(), .value = Test(), .exclude_column = exclude_column};
    if (HasMore()) {
      filter.drop_if_missing = Boolean();
      filter.newest_only = Boolean();
    }
    return filter;
  }

  filters::DependentColumn DependentColumn() {
    filters::DependentColumn filter{ColumnName(), HasMore() && Boolean(), std::nullopt};
    if (HasMore()) filter.value = Test();
    return filter;
  }

  Column ColumnName() {
    Column column;
    column.family = String();
    column.qualifier = String();
    return column;
  }

  Comparison Test() {
    Comparison test;
    test.op = Operator();
    const std::string comparator = String();
    const size_t colon = comparator.find(':');
    const std::string kind = colon == std::string::npos ? "" : comparator.substr(0, colon);
    test.operand = comparator.substr(colon + 1);
    if (kind == "binaryprefix") {
      test.kind = Comparison::Kind::kBinaryPrefix;
    } else if (kind == "substring") {
      test.kind = Comparison::Kind::kSubstring;
    } else if (kind == "regexstring" || kind == "regexstringnocase") {
      test.kind = Comparison::Kind::kRegex;
      test.regex_flags = java_regex::kDotAll | (kind == "regexstring" ? 0 : java_regex::kCaseInsensitive);
    } else if (kind != "binary") {
      ThrowAt(argument_position_, fmt::format("the comparator {} does not start with binary:, binaryprefix:, "
                                              "substring:, regexstring: or regexstringnocase:",
                                              Quoted(comparator)));
    }
    return limits_.Counted(std::move(test));
  }

  Op Operator() {
    BeginArgument("an operator");
    for (const auto& [spelling, op] : kOperators) {
      if (Take(spelling)) return op;
    }
    ThrowExpected("one of < <= = != >= >");
  }

  std::string String() {
    BeginArgument("a string");
    if (!rest().starts_with('\'')) ThrowExpected("a string in single quotes");
    std::string bytes;
    for (size_t start = position_ + 1;;) {
      const size_t quote = text_.find('\'', start);
      if (quote == std::string_view::npos) ThrowAt(position_, "the string has no closing quote");
      bytes.append(text_.substr(start, quote - start));
      if (!text_.substr(quote).starts_with("''")) {
        Advance(quote + 1 - position_);
        return bytes;
      }
      bytes.push_back('\'');
      start = quote + 2;
    }
  }

  template <typename Integer>
  Integer Number() {
    BeginArgument("a number");
    const std::string_view word = Word();
    Integer number = 0;
    const auto [end, problem] = std::from_chars(word.begin(), word.end(), number);
    if (problem != std::errc() || end != word.end()) {
      ThrowExpected(fmt::format("a number from 0 to {}", std::numeric_limits<Integer>::max()));
    }
    Advance(word.size());
    return number;
  }

  bool Boolean() {
    BeginArgument("true or false");
    const std::string word = absl::AsciiStrToLower(std::string(Word()));
    if (word != "true" && word != "false") ThrowExpected("true or false");
    Advance(word.size());
    return word == "true";
  }

  [[nodiscard]] bool HasMore() const { return !rest().empty() && !rest().starts_with(')'); }

  void BeginArgument(std::string_view what) {
    if (std::exchange(has_argument_, true) && !Take(",")) ThrowExpected(fmt::format("a comma and {}", what));
    argument_position_ = position_;
  }

  [[nodiscard]] std::string_view rest() const { return text_.substr(position_); }

  [[nodiscard]] std::string_view Word() const {
    const std::string_view text = rest();
    return {text.begin(), std::ranges::find_if_not(text, absl::ascii_isalnum)};
  }

  // Also passes the white space after those bytes.
  void Advance(size_t bytes) {
    position_ += bytes;
    while (position_ < text_.size() && absl::ascii_isspace(text_[position_])) ++position_;
  }

  bool Take(std::string_view token) {
    if (!rest().starts_with(token)) return false;
    Advance(token.size());
    return true;
  }

  bool TakeWord(std::string_view word) { return Word() == word && Take(word); }

  void Expect(std::string_view token) {
    if (!Take(token)) ThrowExpected(fmt::format("'{}'", token));
  }

  [[noreturn]] void ThrowExpected(std::string_view what) const {
    constexpr size_t kShownBytes = 30;
    const std::string found = rest().empty() ? "the end" : Quoted(rest().substr(0, kShownBytes));
    ThrowAt(position_, fmt::format("expected {}, found {}", what, found));
  }

  [[noreturn]] static void ThrowAt(size_t position, std::string_view problem) {
    throw Error(Code::kInvalidArgument, "bad filter at position {}: {}", position + 1, problem);
  }

  FilterLimits& limits_;
  std::string_view text_;
  size_t position_ = 0;
  bool has_argument_ = false;
  size_t argument_position_ = 0;
};

}  // namespace

std::shared_ptr<const Filter> ParseFilterLanguage(std::string_view text) {
  FilterLimits limits(text);
  return limits.Finish(Parser(text, limits).Whole());
}

}  // namespace cellar
