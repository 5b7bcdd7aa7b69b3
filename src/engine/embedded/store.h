#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <memory>
#include <mutex>

#include "engine/embedded/catalog.h"
#include "engine/embedded/database.h"
#include "engine/embedded/future_deletes.h"
#include "engine/embedded/janitor.h"
#include "engine/embedded/published.h"
#include "engine/embedded/reclaimer.h"
#include "engine/embedded/row_editor.h"
#include "engine/embedded/row_locks.h"
#include "engine/embedded/syncer.h"
#include "engine/embedded/token_records.h"
#include "engine/embedded/views.h"

namespace cellar::embedded {

// The sync that a call must wait for before it answers, raised by all that it sees or writes.
class Fence {
 public:
  void Raise(Sequence sequence) { sequence_ = std::max(sequence_, sequence); }
  [[nodiscard]] Sequence sequence() const { return sequence_; }

 private:
  Sequence sequence_ = 0;
};

// The store from one opening until it closes or fails. Callable from any thread; a call without an Effort may block.
class Store {
 public:
  // After `on_failure`, every call that needs a sync fails, and the store must be opened again.
  Store(const Options& options, const Reopening& reopening, std::function<void(const std::string&)> on_failure);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  // Ends its own work, and returns the last write that is synced. Nobody may use it afterwards.
  Sequence Stop();

  [[nodiscard]] bool is_read_only() const { return database_.is_read_only(); }
  [[nodiscard]] rocksdb::DB& db() const { return *database_; }
  [[nodiscard]] Timestamp now() const { return options_.clock(); }
  [[nodiscard]] std::chrono::milliseconds token_window() const { return options_.token_window; }
  RowEditor::Means EditingMeans(Effort& effort, size_t allowance) {
    return {db(), tails_, janitor_, effort, allowance, options_.rewrite_bytes_max};
  }
  TailCache& tails() { return tails_; }
  [[nodiscard]] const Options& options() const { return options_; }
  RowLocks& locks() { return locks_; }
  FutureDeletes& future_deletes() { return future_deletes_; }
  TokenRecords& tokens() { return tokens_; }
  Syncer& syncer() { return syncer_; }
  Janitor& janitor() { return janitor_; }

  [[nodiscard]] std::shared_ptr<const Catalog> catalog() const { return catalog_.Get(); }
  // Applies `edit` to a copy, which takes effect once it is on disk.
  void EditCatalog(absl::FunctionRef<void(Catalog&)> edit);

  // Writes without waiting for the sync. Throws Pause, with nothing written, or kOutcomeUnknown.
  void Commit(PageBatch& batch, const Effort& effort);
  void CommitAndSync(PageBatch& batch);
  // Removes a row's dead cells: all of them, or those before the first live one. False if the space is no longer in
  // use.
  bool Reclaim(SpaceId space, std::string_view row, bool whole_row);

  // False if the row has no cells.
  bool ReadTail(SpaceId space, std::string_view row, bool cache, Effort& effort, rocksdb::PinnableSlice& page);
  // Call this after reading the row.
  void FenceRow(std::string_view row, Fence& fence);

  // Throws kTableNotFound or kTableDisabled.
  std::pair<Views::Id, View> OpenView(const TableName& table);
  void CloseView(Views::Id id, const View& view);

 private:
  ReclaimPlan PlanReclaim();

  const Options& options_;
  std::function<void(const std::string&)> on_failure_;
  std::mutex edit_mutex_;
  std::mutex planning_mutex_;
  Published<const Catalog> catalog_;
  Views views_;
  RowLocks locks_;
  TailCache tails_;
  TokenRecords tokens_;
  // RocksDB's threads use all of the above until the database has closed.
  Janitor janitor_;
  Database database_;
  FutureDeletes future_deletes_;
  Syncer syncer_;
};

}  // namespace cellar::embedded
