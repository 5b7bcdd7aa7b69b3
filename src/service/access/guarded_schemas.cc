#include "service/access/guarded_schemas.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/error.h"

namespace cellar {
namespace {

// HBase runs a table's coprocessors inside its servers, where they can reach every other table.
void RefuseNewCoprocessors(const TableSchema& before, const TableSchema& after) {
  for (const auto& attribute : after.attributes) {
    if (absl::AsciiStrToLower(attribute.first).find("coprocessor") == std::string::npos) continue;
    if (std::ranges::find(before.attributes, attribute) == before.attributes.end()) {
      throw Error(Code::kDenied, "setting {} needs admin on the server", Quoted(attribute.first));
    }
  }
}

}  // namespace

Schemas& GuardedSchemas::ToSee(const TableName& table) {
  caller_.Require(Rights::kNone, table);
  return schemas_;
}

Schemas& GuardedSchemas::ToChange(const TableName& table) {
  caller_.Require(Rights::kAdmin, table);
  return schemas_;
}

Schemas& GuardedSchemas::With(Rights on_server) {
  caller_.Require(on_server);
  return schemas_;
}

Task<std::vector<TableInfo>> GuardedSchemas::Visible(Task<std::vector<TableInfo>> listing) {
  std::vector<TableInfo> tables = co_await listing;
  const Grants& grants = caller_.user().grants;
  std::erase_if(tables, [&grants](const TableInfo& table) { return !Reveals(grants.OnTable(table.schema.name)); });
  co_return tables;
}

Task<std::vector<TableInfo>> GuardedSchemas::ListTables(std::optional<std::string> pattern) {
  return Visible(With(Rights::kNone).ListTables(std::move(pattern)));
}

Task<std::vector<TableInfo>> GuardedSchemas::ListTablesIn(const std::string& name_space) {
  caller_.RequireReachInto(name_space);
  return Visible(schemas_.ListTablesIn(name_space));
}

Task<> GuardedSchemas::CreateTable(TableSchema schema, std::vector<std::string> split_keys) {
  Schemas& schemas = ToChange(schema.name);
  if (!caller_.Has(Rights::kAdmin)) RefuseNewCoprocessors({schema.name}, schema);
  return schemas.CreateTable(std::move(schema), std::move(split_keys));
}

Task<> GuardedSchemas::AlterTable(const TableName& table, std::function<void(TableSchema&)> edit) {
  if (caller_.Has(Rights::kAdmin)) return schemas_.AlterTable(table, std::move(edit));
  return ToChange(table).AlterTable(table, [edit = std::move(edit)](TableSchema& schema) {
    const TableSchema before = schema;
    edit(schema);
    RefuseNewCoprocessors(before, schema);
  });
}

Task<std::vector<NamespaceSchema>> GuardedSchemas::ListNamespaces() {
  std::vector<NamespaceSchema> namespaces = co_await With(Rights::kNone).ListNamespaces();
  const Grants& grants = caller_.user().grants;
  std::erase_if(namespaces, [&grants](const NamespaceSchema& each) { return !grants.ReachInto(each.name); });
  co_return namespaces;
}

Task<NamespaceSchema> GuardedSchemas::DescribeNamespace(const std::string& name) {
  caller_.RequireReachInto(name);
  return schemas_.DescribeNamespace(name);
}

}  // namespace cellar
