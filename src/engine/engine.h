#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/task.h"
#include "model/read.h"
#include "model/schema.h"
#include "model/write.h"

namespace cellar {

// A scan in progress. It reads each row at one instant, and one task at a time may use it.
class Scanner {
 public:
  virtual ~Scanner() = default;

  // Delivers `count` rows or pieces of rows, or fewer only at the end or when the sink is full. After a failure the
  // sink may hold part of a row, and the scanner must not be used again.
  virtual Task<> Fetch(int64_t count, RowSink& sink) = 0;
};

struct RowUpdate {
  std::string row;
  ColumnSet columns{};  // Those that the function sees. Empty for all.
  Durability durability = Durability::kTableDefault;
  std::optional<Token> token{};
};

struct UpdateResult {
  std::string reply;
  // The token had been used: the function was not run, and `reply` is the first attempt's.
  bool replayed = false;
};

// Where tables are stored. Callable from any executor, and never blocks it. Arguments have been validated, and must
// outlive the returned task. Failures are thrown as Error.
//
// No task ends, with a result or an error, before everything that it saw or wrote is durable. The exception is a
// write that asks for Durability::kAsync.
class Engine {
 public:
  virtual ~Engine() = default;

  // Each row is read at one instant, and goes to the sink in the order asked.
  virtual Task<> Read(const TableName& table, std::span<const Get> gets, RowSink& sink) = 0;
  virtual Task<std::unique_ptr<Scanner>> OpenScanner(const TableName& table, Scan scan) = 0;

  // Each write is atomic, and those to one row apply in order. One that fails says so in its result, and stops the rest
  // only if it asks to. One with a token follows TokenUse; a failure is not recorded.
  virtual Task<std::vector<WriteResult>> Write(const TableName& table, std::span<const RowWrite> writes) = 0;
  // Reads, decides and writes as one atomic step: a single write with a decider, whose failure it throws.
  Task<UpdateResult> Update(const TableName& table, RowUpdate update, const UpdateFunction& function);
  // If not, a write with a token is refused. Throws kTableNotFound.
  virtual Task<bool> TakesTokens(const TableName& table) = 0;
  // Makes the table take them, if it does not yet.
  virtual Task<> EnableTokens(const TableName& table) = 0;

  // Sorted by name.
  virtual Task<std::vector<TableInfo>> ListTables() = 0;
  virtual Task<std::optional<TableInfo>> FindTable(const TableName& table) = 0;
  virtual Task<std::vector<Region>> ListRegions(const TableName& table) = 0;
  virtual Task<> CreateTable(const TableSchema& schema, const std::vector<std::string>& split_keys) = 0;
  // A family that `edit` removes loses its data. If `edit` throws, nothing changes.
  virtual Task<> AlterTable(const TableName& table, const std::function<void(TableSchema&)>& edit) = 0;
  virtual Task<> SetEnabled(const TableName& table, bool enabled) = 0;
  // These two need a disabled table. Truncating enables it.
  virtual Task<> TruncateTable(const TableName& table, bool keep_split_keys) = 0;
  virtual Task<> DropTable(const TableName& table) = 0;
  // Starts reclaiming dead cells. A major compaction also forgets past deletes.
  virtual Task<> Compact(const TableName& table, bool major) = 0;

  // Sorted by name.
  virtual Task<std::vector<NamespaceSchema>> ListNamespaces() = 0;
  virtual Task<> CreateNamespace(const NamespaceSchema& schema) = 0;
  virtual Task<> AlterNamespace(const NamespaceSchema& schema) = 0;
  virtual Task<> DropNamespace(const std::string& name) = 0;

  // Names the stored data, and stays the same for its whole life.
  virtual Task<std::string> ClusterId() = 0;
};

// The failures that every engine and its callers word alike.
[[noreturn]] void ThrowTableNotFound(const TableName& table);
[[noreturn]] void ThrowTableDisabled(const TableName& table);
[[noreturn]] void ThrowFamilyNotFound(const TableName& table, std::string_view family);
[[noreturn]] void ThrowNamespaceNotFound(std::string_view name);
// Throws kUnavailable if the sink's client has gone.
void RequireWanted(const RowSink& sink);

}  // namespace cellar
