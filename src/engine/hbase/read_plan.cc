#include "engine/hbase/read_plan.h"

#include "engine/engine.h"
#include "engine/hbase/server_filter.h"
#include "engine/hbase/token_family.h"

namespace cellar::hbase {
namespace {

void WriteRange(const TimeRange& range, pb::TimeRange& message) {
  message.set_min(range.min);
  message.set_max(range.max);
}

}  // namespace

ReadPlan::ReadPlan(const TableName& table, const Selection& selection, FilterSplit::Read read) : selection_(selection) {
  if (selection.columns.families().contains(kTokenFamily)) ThrowFamilyNotFound(table, kTokenFamily);
  if (selection.filter) split_ = FilterSplit::Of(*selection.filter, read);
}

template <typename Read>
void ReadPlan::FillAny(Read& read, bool hides_tokens) const {
  AddColumns(selection_.columns, read);
  if (selection_.time_range.min != 0 || selection_.time_range.max != kEndOfTime) {
    WriteRange(selection_.time_range, *read.mutable_time_range());
  }
  for (const auto& [family, range] : selection_.family_time_ranges) {
    pb::FamilyTimeRange& message = *read.add_family_time_ranges();
    message.set_family(family);
    WriteRange(range, *message.mutable_range());
  }
  if (!selection_.cache_blocks) read.set_cache_blocks(false);
  if (split_.columns_needed) {
    read.set_family_limit(AsJavaInt(*split_.columns_needed));
  } else if (!split_.is_exact) {
    read.set_max_versions(AsJavaInt(kUnlimited));
  } else {
    if (selection_.max_versions != 1) read.set_max_versions(AsJavaInt(selection_.max_versions));
    if (selection_.family_offset != 0) read.set_family_offset(AsJavaInt(selection_.family_offset));
    // HBase takes a limit of 0 for 1.
    if (selection_.family_limit != kUnlimited) read.set_family_limit(AsJavaInt(selection_.family_limit));
  }

  std::vector<Filter> members;
  if (selection_.columns.families().empty() && (hides_tokens || selection_.filter))
    members.push_back(WithoutTokenFamily());
  members.insert(members.end(), split_.for_server.begin(), split_.for_server.end());
  if (members.empty()) return;
  read.set_filter(Serialized(AllOf(std::move(members))));
  // Otherwise a filter sees the families in another order, and a reversed scan fails.
  read.set_load_families_on_demand(false);
}

void ReadPlan::Fill(pb::Get& get, bool hides_tokens) const { FillAny(get, hides_tokens); }
void ReadPlan::Fill(pb::Scan& scan, bool hides_tokens) const { FillAny(scan, hides_tokens); }

}  // namespace cellar::hbase
