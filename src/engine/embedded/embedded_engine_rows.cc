// EmbeddedEngine's calls on rows.

#include "engine/embedded/embedded_engine.h"
#include "engine/embedded/row_gets.h"
#include "engine/embedded/table_scanner.h"
#include "engine/embedded/turns.h"
#include "engine/embedded/write_group.h"
#include "engine/traffic.h"

namespace cellar::embedded {
namespace {

// A failure can tell as much about the row as a result, so it too waits for the sync.
WriteResult Attempt(WriteGroup& group, const RowWrite& write) {
  try {
    return group.Apply(write);
  } catch (const Pause&) {
    throw;
  } catch (...) {
    return {false, {}, std::current_exception()};
  }
}

bool IsFinished(std::span<const RowWrite> writes, const std::vector<WriteResult>& results) {
  if (results.size() == writes.size()) return true;
  return !results.empty() && results.back().failure && writes[results.size() - 1].failure_ends_batch;
}

// Adds the results of the next few writes, or after a Pause none.
void WriteNextGroup(WriteGroup& group, std::span<const RowWrite> writes, std::vector<WriteResult>& results) {
  const size_t committed = results.size();
  try {
    while (!IsFinished(writes, results) && group.Admit(writes[results.size()])) {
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
  const std::shared_ptr<Store> store = co_await keeper_.BorrowToRead();
  NoteReads(table, gets);
  RowGets reading(store, table, gets, sink);
  const auto work = [&](Effort& effort) { reading.Continue(effort); };
  co_await TakeTurns(pool_, work, &sink);
  co_await store->syncer().RequireSeen(reading.fence().sequence());
}

Task<std::unique_ptr<Scanner>> EmbeddedEngine::OpenScanner(const TableName& table, Scan scan) {
  const std::shared_ptr<Store> store = co_await keeper_.BorrowToRead();
  co_return OpenTableScanner(store, pool_, table, std::move(scan));
}

Task<std::vector<WriteResult>> EmbeddedEngine::Write(const TableName& table, std::span<const RowWrite> writes) {
  // Most writes stay within this, which the number of threads bounds. The others wait for a share of the budget.
  constexpr size_t kUnleasedBytes = 2560 * kKiB;
  // A page is also encoded, batched and logged.
  constexpr size_t kCopies = 4;
  const std::shared_ptr<Store> store = keeper_.BorrowToWrite();
  Fence fence;
  Lease memory(rewrite_budget_);
  size_t allowance = kUnleasedBytes;
  std::vector<WriteResult> results;
  results.reserve(writes.size());
  bool finished = false;
  const auto work = [&](Effort& effort) {
    try {
      while (!finished) {
        effort.PauseIfSpent();
        WriteGroup group(*store, table, effort, allowance, fence);
        WriteNextGroup(group, writes, results);
        finished = IsFinished(writes, results);
      }
    } catch (const NeedsMemory& need) {
      allowance = 3 * need.bytes;
    }
  };
  co_await TakeTurns(pool_, work);
  while (!finished) {
    co_await memory.WaitFor(kCopies * allowance);
    co_await TakeTurns(pool_, work);
  }
  co_await store->syncer().RequireWritten(fence.sequence());
  NoteWrites(table, writes, results);
  co_return results;
}

Task<bool> EmbeddedEngine::TakesTokens(const TableName& table) {
  const std::optional<TableInfo> found = co_await FindTable(table);
  if (!found) ThrowTableNotFound(table);
  co_return true;
}

Task<> EmbeddedEngine::EnableTokens(const TableName& table) { co_await TakesTokens(table); }

}  // namespace cellar::embedded
