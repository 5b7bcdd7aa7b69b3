#include <algorithm>
#include <array>
#include <boost/json/parser.hpp>
#include <boost/json/serialize.hpp>
#include <charconv>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/json_text.h"
#include "base/json_values.h"
#include "base/scalars.h"
#include "model/filter/java_regex.h"
#include "model/filter/limits.h"
#include "model/filter/parse.h"

namespace cellar {
namespace {

namespace json = boost::json;
using Kind = filters::Combination::Kind;

// As in HBase, any filter may carry any of these, and a misspelt one is an error.
constexpr auto kFilterFields = std::to_array<std::string_view>({"type",       "op",
                                                                "comparator", "value",
                                                                "filters",    "limit",
                                                                "offset",     "family",
                                                                "qualifier",  "ifMissing",
                                                                "minColumn",  "minColumnInclusive",
                                                                "prefixes",   "ranges",
                                                                "timestamps", "latestVersion",
                                                                "maxColumn",  "maxColumnInclusive",
                                                                "chance",     "dropDependentColumn"});
constexpr auto kComparatorFields = std::to_array<std::string_view>({"type", "value", "op"});
constexpr auto kRangeFields =
    std::to_array<std::string_view>({"startRow", "startRowInclusive", "stopRow", "stopRowInclusive"});

// In the order of Comparison::Op.
constexpr auto kOperators = std::to_array<std::string_view>(
    {"LESS", "LESS_OR_EQUAL", "EQUAL", "NOT_EQUAL", "GREATER_OR_EQUAL", "GREATER", "NO_OP"});
constexpr auto kListOperators = std::to_array<std::string_view>({"MUST_PASS_ALL", "MUST_PASS_ONE"});
constexpr auto kBitOperators = std::to_array<std::string_view>({"AND", "OR", "XOR"});
constexpr std::array kBitKinds = {Comparison::Kind::kBitAnd, Comparison::Kind::kBitOr, Comparison::Kind::kBitXor};

// A value, with the name that it has in messages. It may be absent, which reading it refuses.
class Field {
 public:
  Field(const json::value* value, std::string_view name) : value_(value), name_(name) {}

  [[nodiscard]] bool present() const { return value_ != nullptr && !value_->is_null(); }

  void CheckObject(std::span<const std::string_view> names) const {
    if (!value().is_object()) ThrowNot("an object");
    for (const auto& member : value().get_object()) {
      if (std::ranges::find(names, std::string_view(member.key())) == names.end()) {
        throw Error(Code::kInvalidArgument, "the JSON filter has an unknown field {}", Quoted(member.key()));
      }
    }
  }

  // Needs CheckObject().
  Field operator[](std::string_view name) const { return {value().get_object().if_contains(name), name}; }

  [[nodiscard]] std::vector<Field> Elements() const {
    std::vector<Field> elements;
    for (const json::value& element : JsonItems(value())) elements.emplace_back(&element, name_);
    return elements;
  }

  [[nodiscard]] std::string Text() const { return JsonText(name_, value()); }
  [[nodiscard]] std::string Bytes() const { return JsonBytes(name_, value()); }
  [[nodiscard]] std::string BytesOrEmpty() const { return present() ? Bytes() : ""; }

  template <typename Number>
  [[nodiscard]] Number As() const {
    const int64_t number = JsonNumber(name_, value());
    if (number < 0) ThrowNot("zero or more");
    if (!std::in_range<Number>(number)) ThrowNot("a smaller number");
    return static_cast<Number>(number);
  }

  [[nodiscard]] float Fraction() const {
    if (value().is_double()) return static_cast<float>(value().get_double());
    const std::string text = Text();
    float number = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (problem != std::errc() || end != text.data() + text.size()) ThrowNot("a number");
    return number;
  }

  [[nodiscard]] bool Boolean() const { return ParseFlag(name_, Text()); }
  [[nodiscard]] bool BooleanOr(bool fallback) const { return present() ? Boolean() : fallback; }

  [[nodiscard]] size_t IndexIn(std::span<const std::string_view> choices) const {
    const auto choice = std::ranges::find(choices, Text());
    if (choice == choices.end()) ThrowNot(fmt::format("an operator such as {}", choices.front()));
    return choice - choices.begin();
  }

  [[noreturn]] void ThrowNot(std::string_view expected) const {
    throw Error(Code::kInvalidArgument, "in the JSON filter, '{}' must be {}, not {}", name_, expected,
                Quoted(value().is_string() ? Text() : json::serialize(value())));
  }

 private:
  [[nodiscard]] const json::value& value() const {
    if (!present()) throw Error(Code::kInvalidArgument, "the JSON filter lacks '{}'", name_);
    return *value_;
  }

  const json::value* value_;
  std::string_view name_;
};

Column ColumnOf(const Field& filter) {
  std::string family = filter["family"].Bytes();
  return {std::move(family), filter["qualifier"].BytesOrEmpty()};
}

filters::MultipleColumnPrefix PrefixesOf(const Field& filter) {
  filters::MultipleColumnPrefix columns;
  for (const Field& prefix : filter["prefixes"].Elements()) columns.prefixes.push_back(prefix.Bytes());
  return columns;
}

filters::ColumnRange ColumnRangeOf(const Field& filter) {
  filters::Interval range;
  range.low = filter["minColumn"].BytesOrEmpty();
  range.low_inclusive = filter["minColumnInclusive"].Boolean();
  range.high = filter["maxColumn"].BytesOrEmpty();
  range.high_inclusive = filter["maxColumnInclusive"].Boolean();
  return {std::move(range)};
}

filters::MultiRowRange RowRangesOf(const Field& filter) {
  filters::MultiRowRange rows;
  for (const Field& given : filter["ranges"].Elements()) {
    given.CheckObject(kRangeFields);
    filters::Interval& range = rows.ranges.emplace_back();
    range.low = given["startRow"].BytesOrEmpty();
    range.low_inclusive = given["startRowInclusive"].BooleanOr(false);
    range.high = given["stopRow"].BytesOrEmpty();
    range.high_inclusive = given["stopRowInclusive"].BooleanOr(false);
  }
  Validate(rows);
  return rows;
}

filters::Timestamps TimestampsOf(const Field& filter) {
  filters::Timestamps list;
  for (const Field& timestamp : filter["timestamps"].Elements()) list.timestamps.push_back(timestamp.As<Timestamp>());
  std::ranges::sort(list.timestamps);
  return list;
}

filters::ColumnPagination PaginationOf(const Field& filter) {
  return {filter["limit"].As<int32_t>(), filter["offset"].present() ? filter["offset"].As<int32_t>() : 0};
}

class Reader {
 public:
  explicit Reader(FilterLimits& limits) : limits_(limits) {}

  Filter Read(const Field& filter, int depth) {
    FilterLimits::CheckDepth(depth);
    limits_.CountPart();
    filter.CheckObject(kFilterFields);
    const std::string type = filter["type"].Text();
    if (type == "FilterList") {
      return Members(filter["op"].IndexIn(kListOperators) == 0 ? Kind::kAnd : Kind::kOr, filter, depth);
    }
    if (type == "SkipFilter") return Members(Kind::kSkip, filter, depth);
    if (type == "WhileMatchFilter") return Members(Kind::kWhile, filter, depth);
    return Simple(type, filter);
  }

 private:
  Filter Members(Kind kind, const Field& filter, int depth) {
    filters::Combination combination{kind, {}};
    for (const Field& member : filter["filters"].Elements()) combination.members.push_back(Read(member, depth + 1));
    if ((kind == Kind::kSkip || kind == Kind::kWhile) && combination.members.size() != 1) {
      filter["filters"].ThrowNot("exactly one filter");
    }
    return {std::move(combination)};
  }

  Filter Simple(std::string_view type, const Field& filter) {
    if (type == "RowFilter") return {filters::Row{Test(filter)}};
    if (type == "FamilyFilter") return {filters::Family{Test(filter)}};
    if (type == "QualifierFilter") return {filters::Qualifier{Test(filter)}};
    if (type == "ValueFilter") return {filters::Value{Test(filter)}};
    if (type == "PrefixFilter") return {filters::Prefix{filter["value"].Bytes()}};
    if (type == "InclusiveStopFilter") return {filters::InclusiveStop{filter["value"].Bytes()}};
    if (type == "MultiRowRangeFilter") return {RowRangesOf(filter)};
    if (type == "RandomRowFilter") return {filters::RandomRow{filter["chance"].Fraction()}};
    if (type == "PageFilter") return {filters::Page{filter["value"].As<int64_t>()}};
    if (type == "ColumnPrefixFilter") return {filters::MultipleColumnPrefix{{filter["value"].Bytes()}}};
    if (type == "MultipleColumnPrefixFilter") return {PrefixesOf(filter)};
    if (type == "ColumnRangeFilter") return {ColumnRangeOf(filter)};
    if (type == "TimestampsFilter") return {TimestampsOf(filter)};
    if (type == "ColumnValueFilter") return {filters::ColumnValue{ColumnOf(filter), Test(filter)}};
    if (type == "FirstKeyOnlyFilter") return {filters::FirstKeyOnly{}};
    if (type == "ColumnPaginationFilter") return {PaginationOf(filter)};
    if (type == "ColumnCountGetFilter") return {filters::ColumnPagination{filter["limit"].As<int32_t>()}};
    if (type == "KeyOnlyFilter") return {filters::KeyOnly{}};
    if (type == "SingleColumnValueFilter") return {SingleColumnValue(filter, false)};
    if (type == "SingleColumnValueExcludeFilter") return {SingleColumnValue(filter, true)};
    if (type == "DependentColumnFilter") return {DependentColumn(filter)};
    throw Error(Code::kInvalidArgument, "there is no filter named {}", Quoted(type));
  }

  filters::SingleColumnValue SingleColumnValue(const Field& filter, bool exclude_column) {
    return {ColumnOf(filter), Test(filter), filter["ifMissing"].BooleanOr(false),
            filter["latestVersion"].BooleanOr(true), exclude_column};
  }

  filters::DependentColumn DependentColumn(const Field& filter) {
    filters::DependentColumn dependent{ColumnOf(filter), filter["dropDependentColumn"].BooleanOr(false), std::nullopt};
    if (filter["comparator"].present()) dependent.value = Test(filter);
    return dependent;
  }

  Comparison Test(const Field& filter) {
    Comparison test;
    test.op = static_cast<Comparison::Op>(filter["op"].IndexIn(kOperators));
    const Field comparator = filter["comparator"];
    comparator.CheckObject(kComparatorFields);
    const std::string type = comparator["type"].Text();
    if (type == "BinaryComparator" || type == "BinaryPrefixComparator") {
      test.kind = type == "BinaryComparator" ? Comparison::Kind::kBinary : Comparison::Kind::kBinaryPrefix;
      test.operand = comparator["value"].Bytes();
    } else if (type == "BitComparator") {
      test.kind = kBitKinds.at(comparator["op"].IndexIn(kBitOperators));
      test.operand = comparator["value"].Bytes();
    } else if (type == "SubstringComparator") {
      test.kind = Comparison::Kind::kSubstring;
      test.operand = comparator["value"].Text();
    } else if (type == "RegexStringComparator") {
      test.kind = Comparison::Kind::kRegex;
      test.operand = comparator["value"].Text();
      test.regex_flags = java_regex::kDotAll;
    } else if (type == "NullComparator") {
      test.kind = Comparison::Kind::kNull;
    } else {
      throw Error(Code::kInvalidArgument, "there is no comparator named {}", Quoted(type));
    }
    return limits_.Counted(std::move(test));
  }

  FilterLimits& limits_;
};

json::value ParseJson(std::string_view text) {
  const size_t start = text.size() - WithoutByteOrderMark(text).size();
  json::parse_options options;
  // An object and an array for each level, and as much again inside the innermost filter.
  options.max_depth = (2 * kFilterDepthMax) + 3;
  json::parser parser({}, options);
  json::error_code problem;
  const size_t parsed = parser.write(text.substr(start), problem);
  if (problem == json::error::too_deep) FilterLimits::CheckDepth(kFilterDepthMax + 1);
  if (problem) {
    throw Error(Code::kInvalidArgument, "bad JSON filter at position {}: {}", start + parsed + 1, problem.message());
  }
  return parser.release();
}

}  // namespace

std::shared_ptr<const Filter> ParseFilterJson(std::string_view text) {
  FilterLimits limits(text);
  const json::value root = ParseJson(text);
  RefuseRepeatedNames(text, root);
  return limits.Finish(Reader(limits).Read({&root, "filter"}, 0));
}

}  // namespace cellar
