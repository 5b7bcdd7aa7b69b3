#pragma once

#include "service/access/caller.h"
#include "service/scanners.h"
#include "service/tables.h"

namespace cellar {

// Tables, for one caller. A write whose outcome depends on the row needs the right to read it too, since even its
// failures tell what is there. Writes are changed: their tokens become the caller's.
class GuardedTables {
 public:
  GuardedTables(Tables& tables, Caller& caller) : tables_(tables), caller_(caller) {}

  Task<> Read(const TableName& table, std::span<const Get> gets, RowSink& sink);
  // For a delete that has to name versions. It needs only the right to write, and every value comes empty.
  Task<> FindVersionsToDelete(const TableName& table, const Get& get, RowSink& sink);
  Task<std::unique_ptr<Scanner>> OpenScanner(const TableName& table, Scan scan);
  Task<> ScanOnce(const TableName& table, Scan scan, int64_t count, RowSink& sink);

  Task<WriteResult> Write(const TableName& table, RowWrite& write);
  Task<std::vector<WriteResult>> WriteEach(const TableName& table, std::span<RowWrite> writes);
  // If any write is denied, these two make none.
  Task<> WriteBatch(const TableName& table, std::span<RowWrite> writes);
  Task<> WriteUntilFailure(std::vector<Tables::TableWrite> writes);
  Task<bool> TakesTokens(const TableName& table);

 private:
  void Admit(const TableName& table, std::span<RowWrite> writes);
  Task<std::vector<WriteResult>> WriteOneByOne(const TableName& table, std::span<RowWrite> writes);

  Tables& tables_;
  Caller& caller_;
};

// Scanners, for one caller. Another user's does not exist, and each fetch needs the right to read anew.
class GuardedScanners {
 public:
  GuardedScanners(Scanners& scanners, Caller& caller) : scanners_(scanners), caller_(caller) {}

  Task<Scanners::Id> Open(const TableName& table, Scan scan, std::any style);
  std::any StyleOf(Scanners::Id id);
  Task<> Fetch(Scanners::Id id, int64_t count, RowSink& sink);
  Task<std::shared_ptr<Scanners::Delivery>> FetchToDeliver(Scanners::Id id, int64_t count, RowSink& sink);
  bool Close(Scanners::Id id);

 private:
  struct Owned;
  // Throws kScannerNotFound.
  std::shared_ptr<const Owned> Find(Scanners::Id id);

  Scanners& scanners_;
  Caller& caller_;
  std::shared_ptr<Scanners::Opener> opener_;
};

}  // namespace cellar
