#include "engine/hbase/cluster.h"

#include "engine/engine.h"

namespace cellar::hbase {

TablePointer Cluster::Table(const TableName& name) {
  if (const auto found = tables_.find(name.text()); found != tables_.end()) return found->second;
  // Clients can name any number of tables that do not exist.
  constexpr size_t kSpareTables = 1024;
  if (tables_.size() >= tables_to_prune_at_) {
    absl::erase_if(tables_,
                   [](const auto& entry) { return entry.second.use_count() == 1 && entry.second->locations.empty(); });
    tables_to_prune_at_ = (2 * tables_.size()) + kSpareTables;
  }
  return tables_[name.text()] = std::make_shared<KnownTable>(name);
}

Task<LocationPointer> Cluster::Locate(KnownTable& table, Place place, Deadline deadline) {
  LocationPointer location = table.locations.Find(place);
  if (location) co_return location;
  // One lookup at a time, as those that wait mostly want the same region.
  const Deadline arrived_at = Clock::now();
  Lease turn(table.locating);
  co_await turn.WaitFor(1);
  location = table.locations.Find(place);
  if (location) co_return location;
  if (arrived_at < table.lookup_failed_at) std::rethrow_exception(table.lookup_failure);
  const Deadline began_at = Clock::now();
  try {
    location = co_await LookUp(table, place, deadline);
  } catch (const Error& error) {
    table.lookup_failure = std::current_exception();
    // A table that was missing or disabled may be there for those that came later.
    table.lookup_failed_at = error.code() == Code::kUnavailable ? Clock::now() : began_at;
    throw;
  }
  if (!location || !location->server) {
    throw Setback(Setback::Kind::kMisplaced, fmt::format("a region of {} is not online", Quoted(table.name.text())));
  }
  table.locations.Add(location);
  co_return location;
}

Task<LocationPointer> Cluster::LookUp(KnownTable& table, Place place, Deadline deadline) {
  if (table.name.name_space() == kSystemNamespace) ThrowTableNotFound(table.name);
  // A disabled table's regions look like any others.
  const TableState state = co_await meta_.StateOf(table.name, deadline);
  if (state != TableState::kEnabled) table.Forget();
  if (state == TableState::kMissing) ThrowTableNotFound(table.name);
  if (state == TableState::kDisabled || state == TableState::kDisabling) ThrowTableDisabled(table.name);
  co_return co_await meta_.FindRegion(table.name, place, deadline);
}

Task<> Cluster::Perform(KnownTable& table, Action& action, Deadline deadline) {
  bool is_alone = false;
  co_await Persist(loop_, deadline, [&] { return Attempt(table, action, deadline, is_alone); });
}

Task<> Cluster::Attempt(KnownTable& table, Action& action, Deadline deadline, bool& is_alone) {
  LocationPointer location = table.locations.Find({action.row});
  if (!location) location = co_await Locate(table, {action.row}, deadline);
  Server& server = ServerOf(*location);
  action.accumulated = {};
  action.found.reset();
  Submission submission{action, *location, deadline, is_alone};
  (action.writes() ? server.writes : server.reads).Submit(submission);
  co_await submission.done;
  if (!submission.failure) co_return;
  try {
    std::rethrow_exception(submission.failure);
  } catch (const Setback& setback) {
    if (setback.kind() != Setback::Kind::kBusy) table.locations.Forget(location);
    if (setback.may_have_run() && action.writes() && !action.is_repeatable) {
      throw setback.Causing(Code::kOutcomeUnknown, "HBase may or may not have applied the write");
    }
    is_alone = setback.kind() == Setback::Kind::kUnexplained;
    throw;
  } catch (const Error& error) {
    if (!submission.shares_failure) throw;
    is_alone = true;
    throw Setback(Setback::Kind::kBusy, {}, error.what());
  }
}

}  // namespace cellar::hbase
