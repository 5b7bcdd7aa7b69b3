#include "engine/hbase/backdating.h"

#include <algorithm>

#include "engine/hbase/read_plan.h"
#include "engine/hbase/region_scan.h"
#include "engine/hbase/server_filter.h"
#include "engine/hbase/token_family.h"

namespace cellar::hbase {
namespace {

// A cell further ahead of the gateway's clock was dated so by a client, and outlives an ordinary delete.
constexpr Timestamp kClockSkewMs = 5000;
constexpr size_t kGuardedTimestampsMax = 4096;

bool IsUpToNow(const Change& deletion) { return !deletion.timestamp && deletion.kind != ChangeKind::kDeleteVersion; }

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
  // Of the cells to remove.
  std::optional<Timestamp> latest;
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
      if (cell.timestamp >= since && survey.timestamps.size() <= kGuardedTimestampsMax)
        survey.timestamps.insert(cell.timestamp);
      if (cell.timestamp > survey.latest && cell.timestamp <= until && cell.family != kTokenFamily &&
          draft.IsDeleted({std::string(cell.family), std::string(cell.qualifier)})) {
        survey.latest = cell.timestamp;
      }
    }
  }
  co_return survey;
}

}  // namespace

bool NeedsBackdating(const RowDraft& draft, const RowWrite& write) {
  if (draft.deletes().empty()) return false;
  if (WriteTraits::Of(write).frees_tested_column) return true;
  const auto deletes_newest = [](const Change& deletion) { return !deletion.timestamp && !IsUpToNow(deletion); };
  const auto follows_delete = [&draft](const auto& put) { return draft.IsDeleted(put.second.column); };
  return std::ranges::any_of(draft.puts(), follows_delete) ||
         (!draft.puts().empty() && std::ranges::any_of(draft.deletes(), deletes_newest));
}

Task<Backdating> Backdate(const WriteGroup& group, const RowDraft& draft, const StoredCells& stored, Guard& guard,
                          bool is_strict) {
  const Timestamp now = SystemTime();
  Timestamp until = now + kClockSkewMs;
  if (const std::optional<Condition>& condition = group.members.front()->write.condition) {
    if (const auto tested = stored.find(condition->column); tested != stored.end())
      until = std::max(until, tested->second.timestamp);
  }
  Filter scope = ScopeOfDeletes(draft, guard);
  const Survey survey = co_await SurveyRow(group, draft, scope, guard.oldest(), until);
  if (is_strict && guard.latest_column() && !survey.timestamps.empty() &&
      survey.timestamps.size() <= kGuardedTimestampsMax) {
    guard.ExpectOnly(std::move(scope), survey.timestamps);
  }

  std::optional<Timestamp> latest = survey.latest;
  for (const Change& deletion : draft.deletes()) {
    if (deletion.timestamp || IsUpToNow(deletion)) continue;
    if (const Timestamp newest = stored.at(deletion.column).timestamp; newest <= until)
      latest = std::max(latest.value_or(0), newest);
  }
  Backdating backdating{survey.latest, std::nullopt};
  if (latest > now + kClockSkewMs) {
    backdating.put_at = std::min(*latest + 1, kEndOfTime - 1);
  } else if (latest >= now - kClockSkewMs) {
    co_await group.cluster.loop().Sleep(std::chrono::milliseconds(std::max<Timestamp>(*latest - SystemTime(), 0) + 1));
  }
  co_return backdating;
}

}  // namespace cellar::hbase
