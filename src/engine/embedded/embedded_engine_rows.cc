// EmbeddedEngine's calls on rows.

#include "engine/embedded/embedded_engine.h"
#include "engine/embedded/row_gets.h"
#include "engine/embedded/table_scanner.h"
#include "engine/embedded/turns.h"
#include "engine/embedded/write_group.h"

namespace cellar::embedded {
namespace {

// A failure can tell as much about the row as a result, so it too waits for the sync.
std::exception_ptr FailureOf(absl::FunctionRef<void()> write) {
  try {
    write();
    return nullptr;
  } catch (const Pause&) {
    throw;
  } catch (...) {
    return std::current_exception();
  }
}

WriteResult Attempt(WriteGroup& group, const RowWrite& write) {
  WriteResult result;
  const auto change = [&](RowWriter& writer) {
    if (write.condition && !writer.Holds(*write.condition)) return false;
    writer.Apply(write.changes);
    result = {true, writer.TakeResults(), nullptr};
    return true;
  };
  const std::exception_ptr failure = FailureOf([&] { group.Change(write.row, write.durability, change); });
  return failure ? WriteResult{false, {}, failure} : std::move(result);
}

bool IsFinished(std::span<const RowWrite> writes, const std::vector<WriteResult>& results) {
  if (results.size() == writes.size()) return true;
  return !results.empty() && results.back().failure && writes[results.size() - 1].failure_ends_batch;
}

// Adds the results of the next few writes, or after a Pause none.
void WriteNextGroup(WriteGroup& group, std::span<const RowWrite> writes, std::vector<WriteResult>& results) {
  const size_t committed = results.size();
  try {
    while (!IsFinished(writes, results) && group.Admit(writes[results.size()].row)) {
      results.push_back(Attempt(group, writes[results.size()]));
    }
    group.Commit();
  } catch (const Pause&) {
    results.resize(committed);
    throw;
  }
}

}  // namespace

Task<> EmbeddedEngine::Read(const TableName& table, std::span<const Get> gets, RowSink& sink) {
  const std::shared_ptr<Store> store = keeper_.Borrow();
  RowGets reading(store, table, gets, sink);
  const auto work = [&](Effort& effort) { reading.Continue(effort); };
  co_await TakeTurns(pool_, work, &sink);
  co_await store->syncer().RequireSeen(reading.fence().sequence());
}

Task<std::unique_ptr<Scanner>> EmbeddedEngine::OpenScanner(const TableName& table, Scan scan) {
  co_return OpenTableScanner(keeper_.Borrow(), pool_, table, std::move(scan));
}

Task<std::vector<WriteResult>> EmbeddedEngine::Write(const TableName& table, std::span<const RowWrite> writes) {
  const std::shared_ptr<Store> store = keeper_.Borrow();
  std::vector<WriteResult> results;
  results.reserve(writes.size());
  Fence fence;
  const auto work = [&](Effort& effort) {
    while (!IsFinished(writes, results)) {
      effort.PauseIfSpent();
      WriteGroup group(*store, table, effort, fence);
      WriteNextGroup(group, writes, results);
    }
  };
  co_await TakeTurns(pool_, work);
  co_await store->syncer().RequireWritten(fence.sequence());
  co_return results;
}

Task<> EmbeddedEngine::Update(const TableName& table, const std::string& row, const ColumnSet& columns,
                              const UpdateFunction& function, Durability durability) {
  const std::shared_ptr<Store> store = keeper_.Borrow();
  Fence fence;
  std::exception_ptr failure;
  const auto work = [&](Effort& effort) {
    std::vector<Change> changes;
    const auto change = [&](RowWriter& writer) {
      changes = function(writer.ReadNewest(columns));
      for (const Change& each : changes) Validate(each);
      writer.Apply(changes);
      return !changes.empty();
    };
    WriteGroup group(*store, table, effort, fence);
    group.Admit(row);
    failure = FailureOf([&] { group.Change(row, durability, change); });
    group.Commit();
  };
  co_await TakeTurns(pool_, work);
  co_await store->syncer().RequireWritten(fence.sequence());
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cellar::embedded
