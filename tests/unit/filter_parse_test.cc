#include <gtest/gtest.h>

#include "model/filter/limits.h"
#include "model/filter/parse.h"
#include "support/filter_model.h"
#include "support/helpers.h"

namespace cellar::test {
namespace {

using Parser = std::shared_ptr<const Filter> (*)(std::string_view);

void ExpectRefusal(Parser parse, std::string_view source, std::string_view mention,
                   Code code = Code::kInvalidArgument) {
  try {
    parse(source);
    ADD_FAILURE() << Quoted(source);
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), code) << error.what();
    EXPECT_TRUE(std::string_view(error.what()).find(mention) != std::string_view::npos) << error.what();
  }
}

std::string Repeated(std::string_view text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST(FilterLanguage, AnErrorGivesItsPosition) {
  const auto expect = [](std::string_view text, std::string_view mention) {
    ExpectRefusal(ParseFilterLanguage, text, mention);
  };
  expect("", "position 1: expected a filter, found the end");
  expect("KeyOnlyFilter() AND NoFilter(1)", "position 21: there is no filter named 'NoFilter'");
  expect("PrefixFilter('a)", "position 14: the string has no closing quote");
  expect("PrefixFilter('a', 'b')", "position 17: expected ')'");
  expect("ColumnPaginationFilter(1)", "position 25: expected a comma and a number");
  expect("PageFilter(-1)", "position 12: expected a number");
  expect("ValueFilter(=, 'long:1')", "position 16: the comparator 'long:1'");
  expect("KeyOnlyFilter()\nKeyOnlyFilter()", "position 17: expected AND, OR or the end");
}

TEST(FilterLimits, EachIsNamed) {
  const auto expect = [](Parser parse, const std::string& source, std::string_view mention) {
    ExpectRefusal(parse, source, mention, Code::kTooLarge);
  };
  const std::string last = "KeyOnlyFilter()";
  for (const Parser parse : {ParseFilterLanguage, ParseFilterJson, ParseFilterProtobuf}) {
    expect(parse, std::string(kFilterBytesMax + 1, ' '), "bytes, over the limit");
  }
  ParseFilterLanguage(Repeated("SKIP ", kFilterDepthMax) + last);
  expect(ParseFilterLanguage, Repeated("SKIP ", kFilterDepthMax + 1) + last, "deep");
  expect(ParseFilterLanguage, std::string(kFilterBytesMax, '('), "deep");
  expect(ParseFilterJson, Repeated(R"({"type": "SkipFilter", "filters": [)", 1000), "deep");
  ParseFilterLanguage(Repeated("PageFilter(1) OR ", kFilterPartsMax - 1) + last);
  expect(ParseFilterLanguage, Repeated("PageFilter(1) OR ", kFilterPartsMax) + last, "parts");
  expect(ParseFilterLanguage, Repeated("RowFilter(=, 'regexstring:a') OR ", kPatternsMax + 1) + last, "expressions");
  expect(ParseFilterLanguage, Repeated("DependentColumnFilter('f', 'q') OR ", 1000) + last, "memory");
}

std::string AnyOf(const std::string& pattern, size_t times) {
  return Repeated("ValueFilter(=, 'regexstring:" + pattern + "') OR ", times) + "KeyOnlyFilter()";
}

TEST(FilterLimits, PatternsCountAsExpanded) {
  for (const std::string& text :
       {AnyOf(Repeated("\\pL", 5000), 1), AnyOf(Repeated("\\pL{0}", 2700), 1), AnyOf("\\pL{8}", 64),
        AnyOf(Repeated("a{1000}", 1000), 1), AnyOf(Repeated("a?", 8000), 1)}) {
    ExpectRefusal(ParseFilterLanguage, text, "expand", Code::kTooLarge);
  }
  ParseFilterLanguage(AnyOf(R"(^[\w.+-]+@[\w-]+\.[a-z]{2,12}$)", kPatternsMax));
  ParseFilterLanguage(AnyOf(Repeated("word|", 1000) + R"(\p{Lu}\pL+ .{0,200})", 1));
  EXPECT_GT(EstimatedBytes(*ParseFilterLanguage(AnyOf(Repeated("\\pL{0}", 25), 1))), kMiB);
}

TEST(FilterJson, MeansWhatTheLanguageDoes) {
  constexpr auto kCases = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"\xef\xbb\xbf{\"type\": \"PageFilter\", \"value\": \"2\", \"op\": null}", "PageFilter(2)"},
      {R"({"type": "ColumnPaginationFilter", "limit": "2", "offset": 1})", "ColumnPaginationFilter(2, 1)"},
      {R"({"type": "MultipleColumnPrefixFilter", "prefixes": ["Yg", "YWI="]})",
       "MultipleColumnPrefixFilter('ab', 'b')"},
      {R"({"type": "TimestampsFilter", "timestamps": [3, "1"]})", "TimestampsFilter(1, 3)"},
      {R"({"type": "ColumnRangeFilter", "minColumnInclusive": true, "maxColumn": "Yg", "maxColumnInclusive": "TRUE"})",
       "ColumnRangeFilter('', true, 'b', true)"},
      {R"({"type": "MultiRowRangeFilter", "ranges": [{"startRow": "YQ", "stopRow": "Yg", "stopRowInclusive": true}]})",
       "RowFilter(>, 'binary:a') AND RowFilter(<=, 'binary:b')"},
      {R"({"type": "DependentColumnFilter", "family": "Zg", "qualifier": "YQ", "op": "NO_OP"})",
       "DependentColumnFilter('f', 'a')"},
      {R"({"type": "SingleColumnValueExcludeFilter", "family": "Zg", "op": "NOT_EQUAL", "ifMissing": "true",
           "comparator": {"type": "NullComparator"}})",
       "SingleColumnValueExcludeFilter('f', '', >=, 'binary:', true, true)"},
      {R"({"type": "ValueFilter", "op": "EQUAL", "comparator": {"type": "BitComparator", "op": "AND", "value": "Ag"}})",
       "ValueFilter(=, 'binary:b') OR ValueFilter(=, 'binary:\xff')"},
      {R"({"type": "TimestampsFilter", "timestamps": 3.0})", "TimestampsFilter(3)"},
      {R"({"type": "ValueFilter", "op": "EQUAL", "comparator": {"type": "BinaryComparator", "value": "_w"}})",
       "ValueFilter(=, 'binary:\xff')"},
      {R"({"type": "RandomRowFilter", "chance": "1.0"})", "PrefixFilter('')"},
  });
  const std::vector<Piece> rows = FilterWorkload(1).SomeRows(20, 30, 0);
  for (const auto& [json, text] : kCases) {
    const std::vector<Piece> expected = FilterWholeRows(rows, *ParseFilterLanguage(text), false, kUnlimited);
    EXPECT_FALSE(expected.empty()) << text;
    EXPECT_TRUE(FilterWholeRows(rows, *ParseFilterJson(json), false, kUnlimited) == expected) << text;
  }
}

TEST(FilterJson, RefusesWhatItDoesNotUnderstand) {
  const auto expect = [](std::string_view text, std::string_view mention) {
    ExpectRefusal(ParseFilterJson, text, mention);
  };
  expect(R"({"type" 1})", "position 9");
  expect(R"({"type": "KeyOnlyFilter"} x)", "position");
  expect("[]", "an object");
  expect(R"({"type": "FuzzyRowFilter"})", "'FuzzyRowFilter'");
  expect(R"({"type": "KeyOnlyFilter", "extra": 1})", "'extra'");
  expect(R"({"type": "RowFilter", "op": "EQUAL"})", "lacks 'comparator'");
  expect(R"({"type": "RowFilter", "op": "SAME"})", "'SAME'");
  expect(R"({"type": "RowFilter", "op": "LESS", "comparator": {"type": "LongComparator"}})", "'LongComparator'");
  expect(R"({"type": "PrefixFilter", "value": "a"})", "base64");
  expect(R"({"type": "PrefixFilter", "value": 1000})", "base64");
  expect(R"({"type": "PrefixFilter", "value": "YQ", "value": "Yg"})", "repeats");
  expect(R"({"type": "RowFilter", "op": "EQUAL", "comparator": {"type": "SubstringComparator", "value": 12.5}})",
         "quotes");
  expect(R"({"type": "PageFilter", "value": -1})", "zero or more");
  expect(R"({"type": "SkipFilter", "filters": []})", "exactly one");
  expect(R"({"type": "MultiRowRangeFilter", "ranges": [{"startRow": "Yg", "stopRow": "YQ"}]})", "backwards");
}

}  // namespace
}  // namespace cellar::test
