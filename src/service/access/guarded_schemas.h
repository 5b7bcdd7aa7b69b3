#pragma once

#include "service/access/caller.h"
#include "service/schemas.h"

namespace cellar {

// Schemas, for one caller. Listings leave out what the caller has no right on. Changing a table needs admin on it, and
// changing a namespace needs admin on the server, as its settings hold HBase's quotas.
class GuardedSchemas {
 public:
  GuardedSchemas(Schemas& schemas, Caller& caller) : schemas_(schemas), caller_(caller) {}

  Task<std::vector<TableInfo>> ListTables(std::optional<std::string> pattern = std::nullopt);
  Task<std::vector<TableInfo>> ListTablesIn(const std::string& name_space);
  Task<std::optional<TableInfo>> FindTable(const TableName& table) { return ToSee(table).FindTable(table); }
  Task<TableInfo> DescribeTable(const TableName& table) { return ToSee(table).DescribeTable(table); }
  Task<std::vector<Region>> ListRegions(const TableName& table) { return ToSee(table).ListRegions(table); }
  Task<std::vector<Region>> ListRegionsOrNone(const TableName& table) { return ToSee(table).ListRegionsOrNone(table); }
  Task<Region> RegionOf(const TableName& table, std::string_view row) { return ToSee(table).RegionOf(table, row); }

  Task<> CreateTable(TableSchema schema, std::vector<std::string> split_keys = {});
  Task<> AlterTable(const TableName& table, std::function<void(TableSchema&)> edit);
  Task<> AddFamily(const TableName& table, const FamilySchema& family) {
    return ToChange(table).AddFamily(table, family);
  }
  Task<> ReplaceFamily(const TableName& table, const FamilySchema& family) {
    return ToChange(table).ReplaceFamily(table, family);
  }
  Task<> DropFamily(const TableName& table, const std::string& family) {
    return ToChange(table).DropFamily(table, family);
  }
  Task<> SetEnabled(const TableName& table, bool enabled) { return ToChange(table).SetEnabled(table, enabled); }
  Task<> TruncateTable(const TableName& table, bool keep_splits) {
    return ToChange(table).TruncateTable(table, keep_splits);
  }
  Task<> DropTable(const TableName& table) { return ToChange(table).DropTable(table); }
  Task<> Compact(const TableName& table, bool major) { return ToChange(table).Compact(table, major); }

  Task<std::vector<NamespaceSchema>> ListNamespaces();
  Task<NamespaceSchema> DescribeNamespace(const std::string& name);
  Task<> CreateNamespace(const NamespaceSchema& schema) { return With(Rights::kAdmin).CreateNamespace(schema); }
  Task<> AlterNamespace(const NamespaceSchema& schema) { return With(Rights::kAdmin).AlterNamespace(schema); }
  Task<> DropNamespace(const std::string& name) { return With(Rights::kAdmin).DropNamespace(name); }

  Task<std::string> ClusterId() { return With(Rights::kNone).ClusterId(); }

 private:
  Schemas& ToSee(const TableName& table);
  Schemas& ToChange(const TableName& table);
  Schemas& With(Rights on_server);
  Task<std::vector<TableInfo>> Visible(Task<std::vector<TableInfo>> listing);

  Schemas& schemas_;
  Caller& caller_;
};

}  // namespace cellar
