#include "engine/embedded/store.h"

#include <algorithm>

#include "base/error.h"
#include "base/race_check.h"
#include "engine/embedded/catalog_storage.h"
#include "engine/embedded/retention.h"

namespace cellar::embedded {
namespace {

bool ChangesFamilies(const Catalog& before, const Catalog& after) {
  return std::ranges::any_of(after.tables, [&](const auto& entry) {
    const auto old = before.tables.find(entry.first);
    return old != before.tables.end() && old->second->families != entry.second->families;
  });
}

}  // namespace

Store::Store(const Options& options, const Reopening& reopening, std::function<void(const std::string&)> on_failure)
    : options_(options),
      on_failure_(std::move(on_failure)),
      tails_(options.tail_cache_bytes),
      tokens_(*this),
      janitor_(*this),
      database_(options, reopening, MakeReclaimer([this] { return PlanReclaim(); }),
                {on_failure_, [this](std::chrono::microseconds duration) { tails_.NoteCompaction(duration); }}),
      future_deletes_(*database_),
      syncer_(database_, on_failure_) {
  tokens_.Load();
  auto loaded = std::make_shared<const Catalog>(LoadCatalog(db()));
  const bool is_new = loaded->cluster_id.empty();
  catalog_.Set(std::move(loaded));
  if (is_read_only()) {
    janitor_.Stop();
    return;
  }
  if (is_new) {
    EditCatalog([this](Catalog& catalog) {
      catalog.cluster_id = db().GetEnv()->GenerateUniqueId();
      for (const std::string_view name : {kDefaultNamespace, kSystemNamespace})
        catalog.CreateNamespace({std::string(name)});
    });
  }
  janitor_.PurgeDroppedSpaces();
  janitor_.KeepSweepingTokens();
}

Store::~Store() {
  Stop();
  for (const View& view : views_.All()) db().ReleaseSnapshot(view.snapshot);
}

Sequence Store::Stop() {
  database_.PrepareToClose();
  janitor_.Stop();
  syncer_.Stop();
  return syncer_.durable();
}

void Store::EditCatalog(absl::FunctionRef<void(Catalog&)> edit) {
  const std::lock_guard editing(edit_mutex_);
  const std::shared_ptr<const Catalog> before = catalog();
  const auto after = std::make_shared<Catalog>(*before);
  edit(*after);
  PageBatch batch{CatalogChanges(*before, *after)};
  CommitAndSync(batch);
  {
    // No view has the old schema and a write by the new one.
    const std::lock_guard lock(planning_mutex_);
    catalog_.Set(after);
  }
  locks_.AwaitWritesInProgress();
  if (ChangesFamilies(*before, *after)) tails_.NoteFamilyChange();
}

bool Store::Reclaim(SpaceId space, std::string_view row, bool whole_row) {
  Effort effort(Effort::Kind::kBlocking);
  const std::lock_guard lock(locks_.StripeOf(row).mutex);
  const std::shared_ptr<const Catalog> current = catalog();
  const Table* table = current->TableUsing(space);
  if (!table) return false;
  const Timestamp time = now();
  RowEditor editor(EditingMeans(effort, options_.rewrite_bytes_max), RowPrefix(space, row));
  ColumnTracker column;
  int64_t newer_versions = 0;
  editor.Visit(Position::RowStart(), Position::RowEnd(), [&](const StoredCell& cell) {
    if (column.Enters(cell)) newer_versions = 0;
    const std::optional<Retention> retention = table->RetentionIn(space, cell.family);
    if (!retention || Judge(*retention, cell, newer_versions, time) != Fate::kRetained)
      return RowEditor::Verdict::kErase;
    ++newer_versions;
    return whole_row ? RowEditor::Verdict::kKeep : RowEditor::Verdict::kStop;
  });
  PageBatch batch;
  editor.WriteTo(batch);
  Commit(batch, effort);
  return true;
}

void Store::Commit(PageBatch& batch, const Effort& effort) {
  if (batch.entries.Count() == 0) return;
  for (const PageBatch::Tail& tail : batch.tails) tails_.Remove(tail.key);
  janitor_.gaps().MakeRoomFor(batch.entries);
  rocksdb::WriteOptions options;
  options.no_slowdown = !effort.may_block();
  // RocksDB publishes the entries to other threads by atomics, and is not instrumented.
  const rocksdb::Status status = WithoutRaceCheck([&] { return db().Write(options, &batch.entries); });
  if (!status.ok()) {
    if (options.no_slowdown && status.IsIncomplete()) throw Pause();
    syncer_.Fail(status.ToString());
    throw Error(Code::kOutcomeUnknown, "outcome unknown: the write could not be stored: {}", Public(status.ToString()));
  }
  // A bulk load would push out the rows that are in use.
  constexpr size_t kCachedTailsMax = 8;
  if (batch.tails.size() > kCachedTailsMax) return;
  for (const PageBatch::Tail& tail : batch.tails) {
    if (!tail.page.empty()) tails_.Add(tail.key, tail.page);
  }
}

void Store::CommitAndSync(PageBatch& batch) {
  Commit(batch, Effort(Effort::Kind::kBlocking));
  RunBlocking(syncer_.RequireWritten(db().GetLatestSequenceNumber()));
}

bool Store::ReadTail(SpaceId space, std::string_view row, bool cache, Effort& effort, rocksdb::PinnableSlice& page) {
  const std::string key = PageKey(RowPrefix(space, row), Position::RowEnd());
  if (tails_.Find(key, effort, page)) return true;
  // Without the lock, a write could come between reading the tail and caching it.
  const std::unique_lock lock(locks_.StripeOf(row).mutex, std::try_to_lock);
  if (!ReadPage(db(), key, cache, effort, page)) return false;
  if (cache && lock.owns_lock()) tails_.Add(key, page.ToStringView());
  return true;
}

void Store::FenceRow(std::string_view row, Fence& fence) {
  const Sequence promised = locks_.StripeOf(row).promised;
  fence.Raise(promised == RowLocks::kBeingWritten ? db().GetLatestSequenceNumber() : promised);
}

std::pair<Views::Id, View> Store::OpenView(const TableName& table) {
  // One lock with PlanReclaim(), so that a compaction either knows the view or goes by an earlier schema and clock.
  const std::lock_guard lock(planning_mutex_);
  View view{nullptr, catalog()->EnabledTable(table), now()};
  view.snapshot = db().GetSnapshot();
  return {views_.Add(view), view};
}

void Store::CloseView(Views::Id id, const View& view) {
  views_.Remove(id);
  db().ReleaseSnapshot(view.snapshot);
}

ReclaimPlan Store::PlanReclaim() {
  const std::lock_guard lock(planning_mutex_);
  return {catalog(), views_.All(), now(), tokens_.forgotten(),
          [this](SpaceId space, std::string row) { janitor_.RemoveRowIfDead(space, std::move(row)); }};
}

}  // namespace cellar::embedded
