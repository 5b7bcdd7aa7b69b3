#pragma once

#include "base/task.h"

// routes.cc says which request each of these answers.
namespace cellar::rest {

struct Call;

// cluster.cc
Task<> GetVersion(const Call& call);
Task<> GetClusterVersion(const Call& call);
Task<> GetClusterStatus(const Call& call);
Task<> GetInfo(const Call& call);

// namespaces.cc
Task<> ListNamespaces(const Call& call);
Task<> GetNamespace(const Call& call);
Task<> CreateNamespace(const Call& call);
Task<> AlterNamespace(const Call& call);
Task<> DropNamespace(const Call& call);
Task<> ListNamespaceTables(const Call& call);

// tables.cc
Task<> ListTables(const Call& call);
Task<> CheckTableExists(const Call& call);
Task<> GetRegions(const Call& call);
Task<> GetSchema(const Call& call);
Task<> ReplaceSchema(const Call& call);
Task<> UpdateSchema(const Call& call);
Task<> DropTable(const Call& call);

// reads.cc
Task<> GetRows(const Call& call);
Task<> MultiGet(const Call& call);
Task<> ScanRows(const Call& call);

// writes.cc
Task<> WriteRows(const Call& call);
Task<> DeleteRow(const Call& call);
Task<> WriteRowsOnce(const Call& call);
Task<> DeleteRowOnce(const Call& call);
Task<> IncrementWithin(const Call& call);

// scanners.cc
Task<> OpenScanner(const Call& call);
Task<> ReadScanner(const Call& call);
Task<> CloseScanner(const Call& call);

}  // namespace cellar::rest
