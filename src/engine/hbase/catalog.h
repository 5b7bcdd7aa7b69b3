#pragma once

#include <functional>

#include "engine/hbase/master.h"

namespace cellar::hbase {

namespace pb {
class TableSchema;
}

// A cluster's tables and namespaces. The contract is Engine's.
class Catalog {
 public:
  explicit Catalog(Cluster& cluster) : cluster_(cluster), master_(cluster) {}

  // Makes the table's known families at most a second old; while the master is away, as new as they can be. With
  // `surely`, it reads them in any case. Throws kTableNotFound.
  Task<> Refresh(KnownTable& table, Deadline deadline, bool surely = false);

  Task<bool> TakesTokens(const TableName& table);
  Task<> EnableTokens(const TableName& table);

  Task<std::vector<TableInfo>> ListTables();
  Task<std::optional<TableInfo>> FindTable(const TableName& table);
  Task<std::vector<Region>> ListRegions(const TableName& table);
  Task<> CreateTable(const TableSchema& schema, const std::vector<std::string>& split_keys);
  Task<> AlterTable(const TableName& table, const std::function<void(TableSchema&)>& edit);
  Task<> SetEnabled(const TableName& table, bool enabled);
  Task<> TruncateTable(const TableName& table, bool keep_split_keys);
  Task<> DropTable(const TableName& table);
  Task<> Compact(const TableName& table, bool major);

  Task<std::vector<NamespaceSchema>> ListNamespaces();
  Task<> CreateNamespace(const NamespaceSchema& schema);
  Task<> AlterNamespace(const NamespaceSchema& schema);
  Task<> DropNamespace(const std::string& name);

 private:
  // False if there is no such table.
  Task<bool> ReadSchema(const TableName& table, pb::TableSchema& schema, Deadline deadline);
  // `edit` says whether it changed anything.
  Task<> Modify(const TableName& table, const std::function<bool(pb::TableSchema&)>& edit);
  Task<> RunOnTable(std::string_view method, const TableName& table, std::optional<std::string> second_field = {});
  Task<std::vector<LocationPointer>> ListLocations(const TableName& table, Deadline deadline);
  Task<> CompactRegions(const TableName& table, bool major, Deadline deadline);

  Cluster& cluster_;
  Master master_;
};

}  // namespace cellar::hbase
