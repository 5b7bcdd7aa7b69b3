#include "engine/hbase/server_filter.h"

#include <algorithm>

#include "base/error.h"
#include "engine/hbase/token_family.h"
#include "hbase_filter.pb.h"

namespace cellar::hbase {
namespace {

namespace messages = filter_messages;
using messages::Named;

constexpr int kAnd = 1;
constexpr int kOr = 2;

Named NamedOf(std::string_view java_class, const google::protobuf::MessageLite& message) {
  Named named;
  named.set_class_name(fmt::format("org.apache.hadoop.hbase.filter.{}", java_class));
  named.set_message(message.SerializeAsString());
  return named;
}

Named ComparatorOf(const Comparison& test) {
  using Kind = Comparison::Kind;
  messages::BytesComparator comparator;
  comparator.mutable_operand()->set_value(test.operand);
  switch (test.kind) {
    case Kind::kBinary:
      return NamedOf("BinaryComparator", comparator);
    case Kind::kBinaryPrefix:
      return NamedOf("BinaryPrefixComparator", comparator);
    case Kind::kSubstring:
      return NamedOf("SubstringComparator", comparator.operand());
    case Kind::kBitAnd:
    case Kind::kBitOr:
    case Kind::kBitXor:
      comparator.set_bit_operator(1 + static_cast<int>(test.kind) - static_cast<int>(Kind::kBitAnd));
      return NamedOf("BitComparator", comparator);
    case Kind::kNull:
      return NamedOf("NullComparator", messages::Bytes());
    case Kind::kRegex:
      break;
  }
  throw Error(Code::kInternal, "a pattern is not for a region server");
}

Named TestFilterOf(std::string_view java_class, const Comparison& test) {
  messages::TestFilter message;
  message.mutable_test()->set_op(static_cast<int>(test.op));
  *message.mutable_test()->mutable_comparator() = ComparatorOf(test);
  return NamedOf(java_class, message);
}

Named ListOf(int op, std::vector<Named> members) {
  messages::FilterList list;
  list.set_op(op);
  for (Named& member : members) *list.add_members() = std::move(member);
  return NamedOf("FilterList", list);
}

// A family's deletes lie among the versions of its empty qualifier. A filter that jumps ahead from there makes HBase
// miss them and return deleted cells, so it is shown only the other columns. In a list of its own, it is not asked
// for hints about those that it is not shown.
Named PastEmptyQualifier(Named jumping) {
  const Comparison not_empty{Comparison::Op::kNotEqual, Comparison::Kind::kBinary, {}};
  return ListOf(kAnd, {TestFilterOf("QualifierFilter", not_empty), ListOf(kAnd, {std::move(jumping)})});
}

Named Encode(const Filter& filter);

Named Encode(const filters::Combination& combination) {
  using Kind = filters::Combination::Kind;
  if (combination.kind == Kind::kSkip || combination.kind == Kind::kWhile) {
    messages::WrappingFilter wrapping;
    *wrapping.mutable_operand() = Encode(combination.members.front());
    return NamedOf(combination.kind == Kind::kSkip ? "SkipFilter" : "WhileMatchFilter", wrapping);
  }
  if (combination.members.size() == 1) return Encode(combination.members.front());
  std::vector<Named> members;
  members.reserve(combination.members.size());
  for (const Filter& member : combination.members) members.push_back(Encode(member));
  return ListOf(combination.kind == Kind::kAnd ? kAnd : kOr, std::move(members));
}

// HBase tests only the greatest prefix at or below a qualifier, so none may extend another.
Named Encode(const filters::MultipleColumnPrefix& filter) {
  std::vector<std::string_view> prefixes(filter.prefixes.begin(), filter.prefixes.end());
  std::ranges::sort(prefixes);
  messages::MultipleColumnPrefixFilter message;
  for (const std::string_view prefix : prefixes) {
    const bool is_covered = !message.prefixes().empty() && prefix.starts_with(*message.prefixes().rbegin());
    if (!is_covered) message.add_prefixes(prefix.data(), prefix.size());
  }
  const Named named = NamedOf("MultipleColumnPrefixFilter", message);
  return prefixes.front().empty() ? named : PastEmptyQualifier(named);
}

Named Encode(const filters::ColumnRange& range) {
  const filters::Interval& qualifiers = range.qualifiers;
  messages::Interval message;
  if (!qualifiers.low.empty()) message.set_low(qualifiers.low);
  if (!qualifiers.high.empty()) message.set_high(qualifiers.high);
  message.set_low_inclusive(qualifiers.low_inclusive);
  message.set_high_inclusive(qualifiers.high_inclusive);
  const Named named = NamedOf("ColumnRangeFilter", message);
  return qualifiers.low.empty() ? named : PastEmptyQualifier(named);
}

Named Encode(const filters::SingleColumnValue& test) {
  messages::ColumnValueFilter message;
  message.set_family(test.column.family);
  message.set_qualifier(test.column.qualifier);
  message.set_op(static_cast<int>(test.value.op));
  *message.mutable_comparator() = ComparatorOf(test.value);
  message.set_drop_if_missing(test.drop_if_missing);
  message.set_newest_only(test.newest_only);
  return NamedOf("SingleColumnValueFilter", message);
}

Named Encode(const filters::Timestamps& filter) {
  messages::TimestampsFilter message;
  message.mutable_timestamps()->Add(filter.timestamps.begin(), filter.timestamps.end());
  return NamedOf("TimestampsFilter", message);
}

Named Encode(const filters::KeyOnly& filter) {
  messages::KeyOnlyFilter message;
  message.set_length_as_value(filter.length_as_value);
  return NamedOf("KeyOnlyFilter", message);
}

Named Encode(const filters::FirstKeyOnly& /*filter*/) { return NamedOf("FirstKeyOnlyFilter", messages::Bytes()); }
Named Encode(const filters::Row& row) { return TestFilterOf("RowFilter", row.key); }
Named Encode(const filters::Family& family) { return TestFilterOf("FamilyFilter", family.family); }
Named Encode(const filters::Qualifier& qualifier) { return TestFilterOf("QualifierFilter", qualifier.qualifier); }
Named Encode(const filters::Value& value) { return TestFilterOf("ValueFilter", value.value); }

template <typename Other>
Named Encode(const Other& /*filter*/) {
  throw Error(Code::kInternal, "that filter is not for a region server");
}

Named Encode(const Filter& filter) {
  return std::visit([](const auto& node) { return Encode(node); }, filter.node);
}

}  // namespace

std::string Serialized(const Filter& filter) { return Encode(filter).SerializeAsString(); }

std::string SerializedComparator(const Comparison& test) { return ComparatorOf(test).SerializeAsString(); }

Filter WithoutTokenFamily() {
  return {filters::Family{{Comparison::Op::kNotEqual, Comparison::Kind::kBinary, std::string(kTokenFamily)}}};
}

}  // namespace cellar::hbase
