#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/engine.h"

namespace cellar {

// Tables and namespaces as things to list and change, for every protocol. A refused change changes nothing.
// References must outlive the returned task.
class Schemas {
 public:
  explicit Schemas(Engine& engine) : engine_(engine) {}

  // Sorted by name. The regular expression must match a whole name, with or without `default:`.
  Task<std::vector<TableInfo>> ListTables(std::optional<std::string> pattern = std::nullopt);
  Task<std::vector<TableInfo>> ListTablesIn(const std::string& name_space);
  Task<std::optional<TableInfo>> FindTable(const TableName& table) { return engine_.FindTable(table); }
  // Throws kTableNotFound.
  Task<TableInfo> DescribeTable(const TableName& table);

  Task<std::vector<Region>> ListRegions(const TableName& table) { return engine_.ListRegions(table); }
  // Empty for a missing table.
  Task<std::vector<Region>> ListRegionsOrNone(const TableName& table);
  Task<Region> RegionOf(const TableName& table, std::string_view row);

  Task<> CreateTable(TableSchema schema, std::vector<std::string> split_keys = {});
  // A family that `edit` removes loses its data.
  Task<> AlterTable(const TableName& table, std::function<void(TableSchema&)> edit);
  Task<> AddFamily(const TableName& table, const FamilySchema& family);
  Task<> ReplaceFamily(const TableName& table, const FamilySchema& family);
  Task<> DropFamily(const TableName& table, const std::string& family);
  Task<> SetEnabled(const TableName& table, bool enabled) { return engine_.SetEnabled(table, enabled); }
  Task<> TruncateTable(const TableName& table, bool keep_splits) { return engine_.TruncateTable(table, keep_splits); }
  Task<> DropTable(const TableName& table) { return engine_.DropTable(table); }
  Task<> EnableTokens(const TableName& table) { return engine_.EnableTokens(table); }
  Task<> Compact(const TableName& table, bool major) { return engine_.Compact(table, major); }

  Task<std::vector<NamespaceSchema>> ListNamespaces();
  // Throws kNamespaceNotFound.
  Task<NamespaceSchema> DescribeNamespace(const std::string& name);
  Task<> CreateNamespace(const NamespaceSchema& schema);
  Task<> AlterNamespace(const NamespaceSchema& schema);
  Task<> DropNamespace(const std::string& name);

  Task<std::string> ClusterId() { return engine_.ClusterId(); }

 private:
  Engine& engine_;
};

}  // namespace cellar
