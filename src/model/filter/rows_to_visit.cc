#include "model/filter/rows_to_visit.h"

#include <algorithm>
#include <span>

#include "base/overloaded.h"

namespace cellar {
namespace {

using Kind = filters::Combination::Kind;

// Unless `anywhere`, only one beneath a SKIP counts.
bool HasWhile(const Filter& filter, bool anywhere = true) {
  const auto* combination = std::get_if<filters::Combination>(&filter.node);
  if (!combination) return false;
  if (combination->kind == Kind::kWhile && anywhere) return true;
  return std::ranges::any_of(combination->members, [&](const Filter& member) {
    return HasWhile(member, anywhere || combination->kind == Kind::kSkip);
  });
}

KeySet RowsOf(const Filter& filter, bool reversed);

// By halves, so that a long list does not take quadratic time.
KeySet RowsOfAll(std::span<const Filter> members, bool reversed) {
  if (members.size() == 1) return RowsOf(members.front(), reversed);
  const size_t half = members.size() / 2;
  return RowsOfAll(members.first(half), reversed).Intersection(RowsOfAll(members.subspan(half), reversed));
}

KeySet RowsOf(const filters::Combination& combination, bool reversed) {
  const std::vector<Filter>& members = combination.members;
  if (members.empty() || combination.kind == Kind::kWhile) return KeySet::All();
  if (combination.kind != Kind::kOr) {
    // A WHILE can be stopped by a row that the members after it have no use for.
    const auto last = std::find_if(members.begin(), members.end() - 1, [](const Filter& m) { return HasWhile(m); });
    return RowsOfAll({members.begin(), last + 1}, reversed);
  }
  std::vector<KeyRange> ranges;
  for (const Filter& member : members) {
    const KeySet rows = RowsOf(member, reversed);
    ranges.insert(ranges.end(), rows.ranges().begin(), rows.ranges().end());
  }
  return KeySet(std::move(ranges));
}

KeySet RowsOf(const Filter& filter, bool reversed) {
  const Overloaded rows_of{
      [](const filters::Row& row) { return KeySet::Covering(row.key); },
      [](const filters::Prefix& prefix) { return KeySet::OfPrefixes({prefix.prefix}); },
      [](const filters::MultiRowRange& rows) { return KeySet::OfIntervals(rows.ranges); },
      [&](const filters::InclusiveStop& stop) {
        return KeySet({reversed ? KeyRange{stop.row, {}} : KeyRange{{}, stop.row + '\0'}});
      },
      [&](const filters::Combination& combination) { return RowsOf(combination, reversed); },
      [](const auto& /*not_about_keys*/) { return KeySet::All(); },
  };
  return std::visit(rows_of, filter.node);
}

}  // namespace

KeySet RowsToVisit(const Filter& filter, bool reversed) {
  // A SKIP shows its operand every row, wherever it stands, and any of them can stop a WHILE.
  return HasWhile(filter, false) ? KeySet::All() : RowsOf(filter, reversed);
}

}  // namespace cellar
