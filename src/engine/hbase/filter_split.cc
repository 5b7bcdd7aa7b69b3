#include "engine/hbase/filter_split.h"

#include <algorithm>
#include <optional>

#include "base/overloaded.h"
#include "engine/hbase/server_filter.h"

// HBase passes each cell once through a list, and any member can skip cells that another has yet to see. So members
// are sent only in combinations where that cannot matter.
namespace cellar::hbase {
namespace {

using Kind = filters::Combination::Kind;
using Op = Comparison::Op;

template <typename... Nodes>
bool Is(const Filter& filter) {
  return (std::holds_alternative<Nodes>(filter.node) || ...);
}

// Java's patterns backtrack, so one could keep a region server busy for hours. NO_OP makes some of its filters throw.
bool IsPortable(const Comparison& test) {
  return test.kind != Comparison::Kind::kRegex && !test.pattern && test.op != Op::kNever;
}

bool HasPart(const Filter& filter, const std::function<bool(const Filter&)>& matches) {
  const auto* combination = std::get_if<filters::Combination>(&filter.node);
  return matches(filter) || (combination && std::ranges::any_of(combination->members, [&](const Filter& member) {
                               return HasPart(member, matches);
                             }));
}

bool IsOfKind(const Filter& filter, Kind kind) {
  const auto* combination = std::get_if<filters::Combination>(&filter.node);
  return combination && combination->kind == kind;
}

void Flatten(const Filter& filter, std::vector<const Filter*>& members) {
  if (!IsOfKind(filter, Kind::kAnd)) return members.push_back(&filter);
  for (const Filter& member : std::get<filters::Combination>(filter.node).members) Flatten(member, members);
}

// A test of a cell's qualifier, timestamp or value that passes over no other column. HBase's OR goes wrong with the
// ones that do.
bool IsStepwiseTest(const Filter& filter) {
  const Overloaded is_stepwise{
      [](const filters::Qualifier& test) { return IsPortable(test.qualifier); },
      [](const filters::Value& test) { return IsPortable(test.value); },
      [](const filters::Timestamps& test) { return !test.timestamps.empty() && test.timestamps.front() >= 0; },
      [](const filters::Combination& list) {
        return (list.kind == Kind::kAnd || list.kind == Kind::kOr) && !list.members.empty() &&
               std::ranges::all_of(list.members, IsStepwiseTest);
      },
      [](const auto& /*other*/) { return false; },
  };
  return std::visit(is_stepwise, filter.node);
}

// False unless the filter is column prefixes, joined by OR.
bool GatherPrefixes(const Filter& filter, std::vector<std::string>& prefixes) {
  if (const auto* test = std::get_if<filters::MultipleColumnPrefix>(&filter.node)) {
    prefixes.insert(prefixes.end(), test->prefixes.begin(), test->prefixes.end());
    return !test->prefixes.empty();
  }
  if (!IsOfKind(filter, Kind::kOr)) return false;
  const std::vector<Filter>& members = std::get<filters::Combination>(filter.node).members;
  return !members.empty() &&
         std::ranges::all_of(members, [&prefixes](const Filter& member) { return GatherPrefixes(member, prefixes); });
}

bool IsFamilyTest(const Filter& filter) {
  const auto* test = std::get_if<filters::Family>(&filter.node);
  return test && IsPortable(test->family);
}

bool IsRowValueTest(const Filter& filter) {
  const auto* test = std::get_if<filters::SingleColumnValue>(&filter.node);
  return test && IsPortable(test->value) && test->newest_only;
}

// Whether RowsToVisit() has exactly the rows that it keeps.
bool IsSetOfRows(const Filter& filter) {
  const Overloaded is_exact{
      [](const filters::Row& row) {
        const bool is_ordered = row.key.kind == Comparison::Kind::kBinary;
        return row.key.op == Op::kEqual && (is_ordered || row.key.kind == Comparison::Kind::kBinaryPrefix);
      },
      [](const filters::Combination& list) {
        return list.kind == Kind::kOr && !list.members.empty() && std::ranges::all_of(list.members, IsSetOfRows);
      },
      [&filter](const auto& /*other*/) {
        return Is<filters::Prefix, filters::InclusiveStop, filters::MultiRowRange>(filter);
      },
  };
  return std::visit(is_exact, filter.node);
}

bool IsKeyTest(const Filter& filter) {
  const auto* test = std::get_if<filters::Row>(&filter.node);
  return test && IsPortable(test->key);
}

// The members of a list joined by AND, by when HBase can apply them.
struct Members {
  std::vector<Filter> of_keys;
  std::vector<Filter> of_row_values;
  // These come before any member that counts cells or is not portable.
  std::vector<Filter> of_cells;
  std::optional<Filter> counting;
  std::optional<Filter> key_only;
  int64_t row_limit = kUnlimited;
  bool has_others = false;

  void Add(const Filter& member, FilterSplit::Read read);
  [[nodiscard]] bool AreExact() const;
};

void Members::Add(const Filter& member, FilterSplit::Read read) {
  const bool is_scan = read != FilterSplit::Read::kGet;
  const bool is_early = !counting && !has_others;
  if (is_scan && IsSetOfRows(member)) return;
  if (is_scan && Is<filters::Page>(member)) {
    row_limit = std::min(row_limit, std::max<int64_t>(std::get<filters::Page>(member.node).rows, 0));
  } else if (IsKeyTest(member)) {
    of_keys.push_back(member);
  } else if (IsRowValueTest(member)) {
    of_row_values.push_back(member);
    has_others |= std::get<filters::SingleColumnValue>(member.node).exclude_column;
  } else if (is_early && (IsStepwiseTest(member) || IsFamilyTest(member) || Is<filters::ColumnRange>(member))) {
    of_cells.push_back(member);
  } else if (filters::MultipleColumnPrefix all; is_early && GatherPrefixes(member, all.prefixes)) {
    of_cells.push_back({std::move(all)});
  } else if (is_early && Is<filters::FirstKeyOnly, filters::ColumnPagination>(member)) {
    counting = member;
  } else if (!key_only && Is<filters::KeyOnly>(member)) {
    key_only = member;
  } else {
    has_others = true;
  }
}

bool Members::AreExact() const {
  // HBase counts every version of an empty qualifier as a column.
  if (has_others || (counting && Is<filters::ColumnPagination>(*counting))) return false;
  // These two pass over one cell at a time, and so never over a tested column.
  const auto never_jumps = [](const Filter& filter) { return Is<filters::Qualifier, filters::Value>(filter); };
  return of_row_values.empty() || (!counting && std::ranges::all_of(of_cells, never_jumps));
}

int64_t ColumnsCountedBy(const Filter& counting) {
  const auto* page = std::get_if<filters::ColumnPagination>(&counting.node);
  return page ? std::max<int64_t>(int64_t{page->offset} + page->limit, 1) : 1;
}

}  // namespace

FilterSplit FilterSplit::Of(const Filter& filter, Read read) {
  FilterSplit split;
  split.is_exact = false;
  // Any cell can stop a WHILE.
  if (HasPart(filter, [](const Filter& part) { return IsOfKind(part, Kind::kWhile); })) return split;
  std::vector<const Filter*> list;
  Flatten(filter, list);
  Members members;
  for (const Filter* member : list) members.Add(*member, read);
  split.is_exact = members.AreExact();

  const auto send = [&split](std::vector<Filter>& tests) {
    std::ranges::move(tests, std::back_inserter(split.for_server));
  };
  send(members.of_keys);
  send(members.of_row_values);
  const auto judges_by_other_cells = [](const Filter& part) {
    return Is<filters::SingleColumnValue, filters::DependentColumn>(part) || IsOfKind(part, Kind::kSkip);
  };
  if (!split.is_exact && HasPart(filter, judges_by_other_cells)) return split;
  send(members.of_cells);
  if (!split.is_exact) {
    if (members.counting) split.columns_needed = ColumnsCountedBy(*members.counting);
    return split;
  }
  if (members.counting) split.for_server.push_back(std::move(*members.counting));
  if (members.key_only) split.for_server.push_back(std::move(*members.key_only));
  split.row_limit = members.row_limit;
  return split;
}

}  // namespace cellar::hbase
