#include "engine/hbase/guard.h"

#include <algorithm>

#include "engine/hbase/mutations.h"
#include "engine/hbase/server_filter.h"
#include "engine/hbase/token_family.h"

namespace cellar::hbase {
namespace {

Filter TestOf(const Column& column, const Version* version) {
  // Nothing equals this, so only a row without the column passes.
  const Comparison never{Comparison::Op::kEqual, Comparison::Kind::kNull, {}};
  return {filters::SingleColumnValue{column, version ? EqualTo(version->value) : never, version != nullptr}};
}

}  // namespace

Filter ScopeOf(const std::vector<Column>& columns) {
  const Filter fence{filters::ColumnRange{{{}, true, std::string(kFenceQualifier), true}}};
  std::vector<Filter> members{AnyOf({WithoutTokenFamily(), fence})};
  filters::MultipleColumnPrefix qualifiers;
  for (const Column& column : columns) qualifiers.prefixes.push_back(column.qualifier);
  if (!columns.empty()) members.push_back({std::move(qualifiers)});
  return AllOf(std::move(members));
}

void Guard::Expect(const Column& column, const Version* version) { expected_[column] = version; }

void Guard::ExpectOnly(Filter scope, const std::set<Timestamp>& timestamps, Column witness) {
  scope_ = std::move(scope);
  witness_ = std::move(witness);
  timestamps_.assign(timestamps.begin(), timestamps.end());
}

const Column* Guard::latest_column() const {
  const auto time_of = [](const auto& entry) { return entry.second ? entry.second->timestamp : -1; };
  const auto latest = std::ranges::max_element(expected_, {}, time_of);
  return latest == expected_.end() || !latest->second ? nullptr : &latest->first;
}

Timestamp Guard::oldest() const {
  Timestamp oldest = kEndOfTime;
  for (const auto& [column, version] : expected_) oldest = version ? std::min(oldest, version->timestamp) : oldest;
  return oldest == kEndOfTime ? 0 : oldest;
}

std::vector<Column> Guard::columns() const {
  std::vector<Column> columns;
  columns.reserve(expected_.size());
  for (const auto& [column, version] : expected_) columns.push_back(column);
  return columns;
}

void Guard::WriteTo(Action& action) const {
  if (expected_.empty() && !scope_) return;
  if (expected_.size() == 1 && !scope_) {
    const auto& [column, version] = *expected_.begin();
    return SetCondition(action, {column, CompareOp::kEqual, version ? version->value : ""});
  }
  std::vector<Filter> members{scope_ ? *scope_ : ScopeOf(columns())};
  for (const auto& [column, version] : expected_) members.push_back(TestOf(column, version));
  if (scope_)
    members.push_back({filters::Combination{filters::Combination::Kind::kSkip, {{filters::Timestamps{timestamps_}}}}});
  // These find the latest cell, and skip none that the others have to see. By itself, a test of the family would.
  const Column& latest = latest_column() ? *latest_column() : witness_;
  members.push_back({filters::Qualifier{EqualTo(latest.qualifier)}});
  const Filter steps_on{filters::Qualifier{{Comparison::Op::kLess, Comparison::Kind::kBinary, {}}}};
  members.push_back(AnyOf({{filters::Family{EqualTo(latest.family)}}, steps_on}));
  SetCondition(action, AllOf(std::move(members)), scope_ ? oldest() : 0);
}

}  // namespace cellar::hbase
