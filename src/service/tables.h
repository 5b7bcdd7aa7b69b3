#pragma once

#include <memory>
#include <span>

#include "engine/engine.h"

namespace cellar {

// Reads and writes of rows, for every protocol. It checks each request before the engine sees any of it; otherwise
// the contract is Engine's.
class Tables {
 public:
  explicit Tables(Engine& engine) : engine_(engine) {}

  Task<> Read(const TableName& table, std::span<const Get> gets, RowSink& sink);
  Task<std::unique_ptr<Scanner>> OpenScanner(const TableName& table, Scan scan);
  // The first `count` rows of a scan.
  Task<> ScanOnce(const TableName& table, Scan scan, int64_t count, RowSink& sink);

  // Throws the write's failure.
  Task<WriteResult> Write(const TableName& table, const RowWrite& write);
  // Unrelated writes, already validated, that share a sync. Every failure is in the result of the write it hit.
  Task<std::vector<WriteResult>> WriteEach(const TableName& table, std::span<const RowWrite> writes);
  // Writes the rows that it can, and then throws the first failure.
  Task<> WriteBatch(const TableName& table, std::span<const RowWrite> writes);
  Task<bool> TakesTokens(const TableName& table) { return engine_.TakesTokens(table); }

  struct TableWrite {
    TableName table;
    RowWrite write;
  };
  // Writes in order, up to the first failure, which it throws.
  Task<> WriteUntilFailure(std::vector<TableWrite> writes);

 private:
  Engine& engine_;
};

// Throws kInvalidArgument.
void ValidateRowCount(int64_t count);

}  // namespace cellar
