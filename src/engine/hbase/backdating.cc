#include "engine/hbase/backdating.h"

#include <algorithm>

#include "engine/hbase/read_plan.h"
#include "engine/hbase/region_scan.h"
#include "engine/hbase/server_clock.h"
#include "engine/hbase/server_filter.h"
#include "engine/hbase/token_family.h"

namespace cellar::hbase {
namespace {

// A cell so little ahead of the gateway's clock is taken to be from the present, and waited for.
constexpr Timestamp kClockSkewMs = 50;
constexpr size_t kGuardedTimestampsMax = 4096;

bool DeletesNewest(const Change& deletion) {
  return !deletion.timestamp && deletion.kind == ChangeKind::kDeleteVersion;
}

Filter ScopeOfDeletes(const RowDraft& draft, const Guard& guard) {
  std::vector<Column> columns = guard.columns();
  for (const Change& deletion : draft.deletes()) {
    if (deletion.timestamp) continue;
    if (deletion.kind > ChangeKind::kDeleteColumn) return ScopeOf({});
    columns.push_back(deletion.column);
  }
  return ScopeOf(columns);
}

struct Survey {
  // Of the cells that the deletes reach: the latest up to a given time, and the family of one beyond it.
  std::optional<Timestamp> latest;
  Column latest_column;
  std::optional<std::string> family_ahead;
  std::set<Timestamp> timestamps;
};

Task<Survey> SurveyRow(const WriteGroup& group, const RowDraft& draft, const Filter& scope, Timestamp since,
                       Timestamp until) {
  pb::Scan keys;
  keys.set_filter(Serialized(AllOf({scope, {filters::KeyOnly{}}})));
  keys.set_max_versions(AsJavaInt(kUnlimited));
  keys.set_load_families_on_demand(false);
  RegionScan scan(group.cluster, group.cluster.Table(group.table.name), std::move(keys),
                  {{group.row(), group.row() + '\0'}});
  Survey survey;
  for (bool more = true; more;) {
    RegionScan::Page page = co_await scan.Next(1, true, group.deadline());
    more = !page.ends_scan;
    while (!page.cells.block.empty()) {
      const CellView cell = TakeCell(page.cells.block).cell;
      if (cell.timestamp >= since && survey.timestamps.size() <= kGuardedTimestampsMax) {
        survey.timestamps.insert(cell.timestamp);
      }
      if (cell.timestamp <= survey.latest || cell.family == kTokenFamily) continue;
      Column column{std::string(cell.family), std::string(cell.qualifier)};
      if (!draft.IsDeleted(column)) continue;
      if (cell.timestamp <= until) {
        survey.latest = cell.timestamp;
        survey.latest_column = std::move(column);
      } else {
        survey.family_ahead = cell.family;
      }
    }
  }
  co_return survey;
}

}  // namespace

bool NeedsBackdating(const RowDraft& draft, const RowWrite& write) {
  if (draft.deletes().empty()) return false;
  if (WriteTraits::Of(write).frees_tested_column) return true;
  const auto follows_delete = [&draft](const auto& put) { return draft.IsDeleted(put.second.column); };
  return std::ranges::any_of(draft.puts(), follows_delete) ||
         (!draft.puts().empty() && std::ranges::any_of(draft.deletes(), DeletesNewest));
}

Task<Backdating> Backdate(const WriteGroup& group, const RowDraft& draft, const StoredCells& stored, Guard& guard,
                          bool is_strict) {
  // A tested cell in the future stands in for the clock.
  const std::optional<Condition>& condition = group.members.front()->write.condition;
  const auto tested_cell = condition ? stored.find(condition->column) : stored.end();
  const Timestamp tested = tested_cell == stored.end() ? 0 : tested_cell->second.timestamp;

  Filter scope = ScopeOfDeletes(draft, guard);
  Timestamp now = SystemTime();
  Survey survey = co_await SurveyRow(group, draft, scope, guard.oldest(), std::max(now + kClockSkewMs, tested));
  if (tested > now + kClockSkewMs) survey.family_ahead = condition->column.family;
  if (survey.family_ahead) {
    // Either a client dated a cell in the future, and it is to stay, or the gateway's clock is behind.
    now = co_await ReadServerClock(group, *survey.family_ahead);
    survey = co_await SurveyRow(group, draft, scope, guard.oldest(), std::max(now + kClockSkewMs, tested));
  }
  if (tested_cell != stored.end() && draft.IsDeleted(condition->column) && survey.latest < tested)
    co_return Backdating{std::nullopt, 0, std::nullopt, true};
  const size_t timestamps = survey.timestamps.size();
  // A witness with a version in the future would take the puts there.
  const bool finds_cell = guard.latest_column() || (survey.latest && !survey.family_ahead);
  if (is_strict && finds_cell && timestamps != 0 && timestamps <= kGuardedTimestampsMax) {
    guard.ExpectOnly(std::move(scope), survey.timestamps, std::move(survey.latest_column));
  }

  Timestamp latest = survey.latest.value_or(0);
  for (const Change& deletion : draft.deletes()) {
    const Timestamp newest = DeletesNewest(deletion) ? stored.at(deletion.column).timestamp : 0;
    if (newest <= std::max(now + kClockSkewMs, tested)) latest = std::max(latest, newest);
  }
  Backdating backdating{survey.latest, latest, std::nullopt};
  if (latest > now + kClockSkewMs) {
    backdating.put_at = std::min(latest + 1, kEndOfTime - 1);
  } else {
    co_await group.cluster.loop().Sleep(std::chrono::milliseconds(std::max(latest, now) - now + 1));
  }
  co_return backdating;
}

}  // namespace cellar::hbase
