#include "model/filter/filter.h"

#include <algorithm>

#include "base/error.h"
#include "base/overloaded.h"
#include "model/filter/limits.h"
#include "model/filter/pattern.h"

namespace cellar {
namespace {

// A read keeps keys and qualifiers in a few forms.
size_t BytesOf(const std::string& text) { return 4 * (sizeof(std::string) + text.size()); }
size_t BytesOf(const Column& column) { return column.family.size() + BytesOf(column.qualifier); }
size_t BytesOf(const filters::Interval& interval) { return BytesOf(interval.low) + BytesOf(interval.high); }
size_t BytesOf(const Comparison& test) {
  return BytesOf(test.operand) + (test.pattern ? test.pattern->EstimatedBytes() : 0);
}
size_t BytesOf(const Filter& filter) { return EstimatedBytes(filter); }

template <typename Element>
size_t BytesOf(const std::vector<Element>& elements) {
  size_t bytes = 0;
  for (const Element& element : elements) bytes += BytesOf(element);
  return bytes;
}

}  // namespace

void filters::Validate(const MultiRowRange& rows) {
  for (const Interval& range : rows.ranges) {
    if (!range.high.empty() && range.low > range.high) {
      throw Error(Code::kInvalidArgument, "the filter's range of rows from {} to {} runs backwards", Quoted(range.low),
                  Quoted(range.high));
    }
  }
}

bool NeedsWholeRows(const Filter& filter) {
  using filters::Combination;
  if (const auto* combination = std::get_if<Combination>(&filter.node)) {
    return combination->kind == Combination::Kind::kSkip || combination->kind == Combination::Kind::kWhile ||
           std::ranges::any_of(combination->members, NeedsWholeRows);
  }
  return std::holds_alternative<filters::Page>(filter.node) ||
         std::holds_alternative<filters::RandomRow>(filter.node) ||
         std::holds_alternative<filters::SingleColumnValue>(filter.node) ||
         std::holds_alternative<filters::DependentColumn>(filter.node);
}

size_t EstimatedBytes(const Filter& filter) {
  constexpr size_t kPartBytes = 2 * sizeof(Filter);
  const Overloaded extra_bytes{
      [](const filters::Row& row) { return BytesOf(row.key); },
      [](const filters::Prefix& prefix) { return BytesOf(prefix.prefix); },
      [](const filters::InclusiveStop& stop) { return BytesOf(stop.row); },
      [](const filters::MultiRowRange& rows) { return BytesOf(rows.ranges); },
      [](const filters::Family& family) { return BytesOf(family.family); },
      [](const filters::Qualifier& qualifier) { return BytesOf(qualifier.qualifier); },
      [](const filters::Value& value) { return BytesOf(value.value); },
      [](const filters::ColumnValue& test) { return BytesOf(test.column) + BytesOf(test.value); },
      [](const filters::MultipleColumnPrefix& columns) { return BytesOf(columns.prefixes); },
      [](const filters::ColumnRange& range) { return BytesOf(range.qualifiers); },
      [](const filters::Timestamps& list) { return list.timestamps.size() * sizeof(Timestamp); },
      [](const filters::SingleColumnValue& test) { return BytesOf(test.column) + BytesOf(test.value); },
      [](const filters::DependentColumn& test) {
        return BytesOf(test.column) + (test.value ? BytesOf(*test.value) : 0) +
               (kDependentVersionsMax * sizeof(Timestamp));
      },
      [](const filters::Combination& combination) { return BytesOf(combination.members); },
      [](const auto& /*fixed_size*/) { return size_t{0}; },
  };
  return kPartBytes + std::visit(extra_bytes, filter.node);
}

}  // namespace cellar
