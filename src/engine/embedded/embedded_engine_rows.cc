// EmbeddedEngine's calls on rows.

#include "engine/embedded/embedded_engine.h"
#include "engine/embedded/row_gets.h"
#include "engine/embedded/table_scanner.h"
#include "engine/embedded/turns.h"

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
    for (const RowWrite& write : writes.subspan(results.size())) {
      effort.PauseIfSpent();
      WriteResult result;
      const auto change = [&](RowWriter& writer) {
        if (write.condition && !writer.Holds(*write.condition)) return false;
        writer.Apply(write.changes);
        result = {true, writer.TakeResults(), nullptr};
        return true;
      };
      const std::exception_ptr failure =
          FailureOf([&] { store->WriteRow(table, write.row, write.durability, effort, fence, change); });
      results.push_back(failure ? WriteResult{false, {}, failure} : std::move(result));
      if (failure && write.failure_ends_batch) return;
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
    failure = FailureOf([&] { store->WriteRow(table, row, durability, effort, fence, change); });
  };
  co_await TakeTurns(pool_, work);
  co_await store->syncer().RequireWritten(fence.sequence());
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cellar::embedded
