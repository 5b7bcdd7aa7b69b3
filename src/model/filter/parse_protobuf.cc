#include <algorithm>
#include <array>

#include "base/error.h"
#include "hbase_filter.pb.h"
#include "model/filter/limits.h"
#include "model/filter/parse.h"

namespace cellar {
namespace {

namespace pb = filter_messages;
using Kind = filters::Combination::Kind;

void Require(bool holds, std::string_view problem) {
  if (!holds) throw Error(Code::kInvalidArgument, "the serialized filter {}", problem);
}

template <typename Message>
Message Decode(std::string_view bytes) {
  Message message;
  Require(message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())),
          "is not a well-formed protobuf message");
  return message;
}

// Empty for a class from another package.
std::string_view ShortName(const pb::Named& named) {
  constexpr std::string_view kPackage = "org.apache.hadoop.hbase.filter.";
  const std::string_view name = named.class_name();
  return name.starts_with(kPackage) ? name.substr(kPackage.size()) : "";
}

std::string BytesOf(std::string_view message) { return Decode<pb::Bytes>(message).value(); }

filters::Interval IntervalOf(const pb::Interval& given) {
  return {given.low(), given.low_inclusive(), given.high(), given.high_inclusive()};
}

filters::MultiRowRange RowRangesOf(std::string_view message) {
  const auto given = Decode<pb::MultiRowRangeFilter>(message);
  filters::MultiRowRange rows;
  for (const pb::Interval& range : given.ranges()) rows.ranges.push_back(IntervalOf(range));
  Validate(rows);
  return rows;
}

filters::MultipleColumnPrefix PrefixesOf(std::string_view message) {
  const auto given = Decode<pb::MultipleColumnPrefixFilter>(message);
  return {{given.prefixes().begin(), given.prefixes().end()}};
}

filters::Timestamps TimestampsOf(std::string_view message) {
  const auto given = Decode<pb::TimestampsFilter>(message);
  filters::Timestamps list{{given.timestamps().begin(), given.timestamps().end()}};
  std::ranges::sort(list.timestamps);
  Require(list.timestamps.empty() || list.timestamps.front() >= 0, "has a negative timestamp");
  return list;
}

filters::Page PageOf(std::string_view message) {
  const auto given = Decode<pb::PageFilter>(message);
  Require(given.has_rows() && given.rows() >= 0, "has a missing or negative page size");
  return {given.rows()};
}

filters::ColumnPagination PaginationOf(std::string_view message) {
  const auto given = Decode<pb::ColumnPaginationFilter>(message);
  Require(!given.has_first_qualifier(), "has a column as an offset, which is not supported; use a ColumnRangeFilter");
  Require(given.has_limit() && given.limit() >= 0 && given.offset() >= 0, "has a missing or negative column count");
  return {given.limit(), given.offset()};
}

void ReadRegex(std::string_view message, Comparison& test) {
  const auto given = Decode<pb::RegexComparator>(message);
  test.kind = Comparison::Kind::kRegex;
  test.operand = given.pattern();
  test.regex_flags = given.flags();
  test.latin1 = given.charset() == "ISO-8859-1";
  Require(test.latin1 || given.charset() == "UTF-8",
          fmt::format("has the charset {}; use UTF-8 or ISO-8859-1", Quoted(given.charset())));
  Require(!given.has_engine() || given.engine() == "JAVA",
          fmt::format("has the regex engine {}; use JAVA", Quoted(given.engine())));
}

void ReadComparator(const pb::Named& comparator, Comparison& test) {
  using enum Comparison::Kind;
  const std::string_view name = ShortName(comparator);
  if (name == "BinaryComparator" || name == "BinaryPrefixComparator") {
    test.kind = name == "BinaryComparator" ? kBinary : kBinaryPrefix;
    test.operand = Decode<pb::BytesComparator>(comparator.message()).operand().value();
  } else if (name == "BitComparator") {
    const auto given = Decode<pb::BytesComparator>(comparator.message());
    Require(given.bit_operator() >= 1 && given.bit_operator() <= 3, "has a missing or unknown bit operator");
    test.kind = std::array{kBitAnd, kBitOr, kBitXor}.at(given.bit_operator() - 1);
    test.operand = given.operand().value();
  } else if (name == "SubstringComparator") {
    test.kind = kSubstring;
    test.operand = BytesOf(comparator.message());
  } else if (name == "RegexStringComparator") {
    ReadRegex(comparator.message(), test);
  } else if (name == "NullComparator") {
    test.kind = kNull;
  } else {
    throw Error(Code::kInvalidArgument, "there is no comparator named {}", Quoted(comparator.class_name()));
  }
}

class Reader {
 public:
  explicit Reader(FilterLimits& limits) : limits_(limits) {}

  Filter Read(const pb::Named& filter, int depth) {
    FilterLimits::CheckDepth(depth);
    limits_.CountPart();
    const std::string_view name = ShortName(filter);
    filters::Combination combination;
    if (name == "FilterList") {
      const auto list = Decode<pb::FilterList>(filter.message());
      Require(list.op() == 1 || list.op() == 2, "has a list with a missing or unknown operator");
      combination.kind = list.op() == 1 ? Kind::kAnd : Kind::kOr;
      for (const pb::Named& member : list.members()) combination.members.push_back(Read(member, depth + 1));
    } else if (name == "SkipFilter" || name == "WhileMatchFilter") {
      combination.kind = name == "SkipFilter" ? Kind::kSkip : Kind::kWhile;
      combination.members.push_back(Read(Decode<pb::WrappingFilter>(filter.message()).operand(), depth + 1));
    } else {
      return Simple(filter);
    }
    return {std::move(combination)};
  }

 private:
  Filter Simple(const pb::Named& filter) {
    const std::string_view name = ShortName(filter);
    const std::string_view message = filter.message();
    const auto test = [&] { return Test(Decode<pb::TestFilter>(message).test()); };
    if (name == "RowFilter") return {filters::Row{test()}};
    if (name == "FamilyFilter") return {filters::Family{test()}};
    if (name == "QualifierFilter") return {filters::Qualifier{test()}};
    if (name == "ValueFilter") return {filters::Value{test()}};
    if (name == "PrefixFilter") return {filters::Prefix{BytesOf(message)}};
    if (name == "InclusiveStopFilter") return {filters::InclusiveStop{BytesOf(message)}};
    if (name == "MultiRowRangeFilter") return {RowRangesOf(message)};
    if (name == "RandomRowFilter") return {filters::RandomRow{Decode<pb::RandomRowFilter>(message).chance()}};
    if (name == "PageFilter") return {PageOf(message)};
    if (name == "ColumnPrefixFilter") return {filters::MultipleColumnPrefix{{BytesOf(message)}}};
    if (name == "MultipleColumnPrefixFilter") return {PrefixesOf(message)};
    if (name == "ColumnRangeFilter") return {filters::ColumnRange{IntervalOf(Decode<pb::Interval>(message))}};
    if (name == "TimestampsFilter") return {TimestampsOf(message)};
    if (name == "ColumnValueFilter") return {ColumnValue(Decode<pb::ColumnValueFilter>(message))};
    if (name == "FirstKeyOnlyFilter") return {filters::FirstKeyOnly{}};
    if (name == "ColumnPaginationFilter" || name == "ColumnCountGetFilter") return {PaginationOf(message)};
    if (name == "KeyOnlyFilter") return {filters::KeyOnly{Decode<pb::KeyOnlyFilter>(message).length_as_value()}};
    if (name == "SingleColumnValueFilter") return {SingleColumnValue(Decode<pb::ColumnValueFilter>(message), false)};
    if (name == "SingleColumnValueExcludeFilter") {
      return {SingleColumnValue(Decode<pb::SingleColumnValueExcludeFilter>(message).filter(), true)};
    }
    if (name == "DependentColumnFilter") return {DependentColumn(Decode<pb::DependentColumnFilter>(message))};
    throw Error(Code::kInvalidArgument, "there is no filter named {}", Quoted(filter.class_name()));
  }

  filters::ColumnValue ColumnValue(const pb::ColumnValueFilter& given) {
    Comparison test = Test(given);
    return {{given.family(), given.qualifier()}, std::move(test)};
  }

  filters::SingleColumnValue SingleColumnValue(const pb::ColumnValueFilter& given, bool exclude_column) {
    auto [column, test] = ColumnValue(given);
    return {std::move(column), std::move(test), given.drop_if_missing(), given.newest_only(), exclude_column};
  }

  filters::DependentColumn DependentColumn(const pb::DependentColumnFilter& given) {
    filters::DependentColumn dependent{{given.family(), given.qualifier()}, given.exclude_column(), std::nullopt};
    if (given.test().has_comparator()) dependent.value = Test(given.test());
    return dependent;
  }

  template <typename Message>
  Comparison Test(const Message& given) {
    Require(given.has_op() && given.op() >= 0 && given.op() <= static_cast<int>(Comparison::Op::kNever),
            "has a missing or unknown operator");
    Comparison test;
    test.op = static_cast<Comparison::Op>(given.op());
    ReadComparator(given.comparator(), test);
    return limits_.Counted(std::move(test));
  }

  FilterLimits& limits_;
};

}  // namespace

std::shared_ptr<const Filter> ParseFilterProtobuf(std::string_view bytes) {
  FilterLimits limits(bytes);
  return limits.Finish(Reader(limits).Read(Decode<pb::Named>(bytes), 0));
}

}  // namespace cellar
