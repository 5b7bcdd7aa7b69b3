#include "service/copy/copy.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/concurrency.h"
#include "base/error.h"
#include "service/copy/comparison.h"
#include "service/copy/journal.h"

namespace cellar::copy {
namespace {

constexpr const char* kWaysOut = "run its command again, or `cellar copy --abandon`";

Task<> WriteBatch(Engine& destination, Journal& journal, const TableName& table, const Batch& batch) {
  co_await WriteRows(destination, table, batch.rows);
  // A put does no harm when repeated, so a resumed copy simply begins with the last row again.
  co_await journal.Note(table, batch.rows.back().row);
}

Task<Tally> CopyTable(Engine& source, Engine& destination, Journal& journal, const TableName& table,
                      const Watcher& watcher) {
  Tally written;
  const Journal::Place place = journal.places().at(table.text());
  if (!place) co_return written;
  Batches batches(source, table, *place);
  Batch next;
  co_await batches.Read(next);
  while (!next.rows.empty()) {
    const Batch batch = std::exchange(next, {});
    TaskGroup both;
    both.Start(WriteBatch(destination, journal, table, batch));
    both.Start(batches.Read(next));
    co_await both.Join();
    watcher("copying", table, written += batch.tally);
  }
  co_await journal.Note(table, std::nullopt);
  co_return written;
}

}  // namespace

Task<Outcome> Copy(Engine& source, Engine& destination, const Plan& plan, const Watcher& watcher) {
  const std::string destination_id = co_await destination.ClusterId();
  if (destination_id == plan.source_id)
    throw Error(Code::kRefused, "the source and the destination are the same store");
  Journal journal(destination);
  Outcome outcome;
  outcome.was_resumed = co_await journal.Load();
  if (!outcome.was_resumed) {
    co_await plan.RequireRoomIn(destination);
    co_await journal.Begin(plan);
  } else if (!journal.IsOf(plan)) {
    throw Error(Code::kRefused, "the destination has an unfinished copy from another store or of other tables; {}",
                kWaysOut);
  }
  co_await plan.Prepare(destination);
  for (const Plan::Table& table : plan.tables) {
    outcome.written += co_await CopyTable(source, destination, journal, table.schema.name, watcher);
  }
  // All of it every time, as either store may have been changed since an interruption.
  for (const Plan::Table& table : plan.tables) {
    const std::function<void(const Tally&)> show = std::bind_front(watcher, "verifying", table.schema.name);
    outcome.verified += co_await Compare(source, destination, table.schema, show);
  }
  co_await plan.Seal(destination);
  co_await journal.Erase();
  co_return outcome;
}

Task<size_t> Abandon(Engine& destination) {
  Journal journal(destination);
  const bool is_unfinished = co_await journal.Load();
  if (!is_unfinished) throw Error(Code::kRefused, "the store has no unfinished copy");
  size_t emptied = 0;
  for (const auto& [name, place] : journal.places()) {
    const TableName table = TableName::Trusted(name);
    const std::optional<TableInfo> found = co_await destination.FindTable(table);
    if (!found) continue;
    // In case this is interrupted, and the copy is then resumed after all.
    co_await journal.Note(table, "");
    if (found->enabled) co_await destination.SetEnabled(table, false);
    co_await destination.TruncateTable(table, true);
    ++emptied;
  }
  co_await journal.Erase();
  co_return emptied;
}

Task<> RequireNoUnfinishedCopy(Engine& engine, bool is_cluster) {
  Journal journal(engine);
  const bool is_unfinished = co_await journal.Load();
  if (!is_unfinished) co_return;
  const auto is_internal = [](const auto& entry) { return TableName::Trusted(entry.first).is_internal(); };
  if (!is_cluster || std::ranges::any_of(journal.places(), is_internal)) {
    throw Error(Code::kRefused, "a copy into this store has not finished; {}", kWaysOut);
  }
  for (const auto& [name, place] : journal.places())
    spdlog::warn("table {} is part of an unfinished copy", Quoted(name));
}

}  // namespace cellar::copy
