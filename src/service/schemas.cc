#include "service/schemas.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/error.h"

namespace cellar {
namespace {

std::vector<FamilySchema>::iterator ExistingFamily(TableSchema& schema, const std::string& name) {
  const auto family = std::ranges::find(schema.families, name, &FamilySchema::name);
  if (family == schema.families.end()) {
    throw Error(Code::kBadFamilyChange, "table {} has no column family {}", Quoted(schema.name.text()), Quoted(name));
  }
  return family;
}

void KeepMatching(std::vector<TableInfo>& tables, const std::string& pattern) {
  const RE2 expression(pattern, RE2::Quiet);
  if (!expression.ok()) {
    throw Error(Code::kInvalidArgument, "bad table name pattern {}: {}", Quoted(pattern), Quoted(expression.error()));
  }
  std::erase_if(tables, [&](const TableInfo& table) {
    const TableName& name = table.schema.name;
    return !RE2::FullMatch(name.text(), expression) &&
           !RE2::FullMatch(fmt::format("{}:{}", name.name_space(), name.qualifier()), expression);
  });
}

}  // namespace

Task<std::vector<TableInfo>> Schemas::ListTables(std::optional<std::string> pattern) {
  std::vector<TableInfo> tables = co_await engine_.ListTables();
  std::erase_if(tables, [](const TableInfo& table) { return table.schema.name.is_internal(); });
  if (pattern) KeepMatching(tables, *pattern);
  co_return tables;
}

Task<std::vector<TableInfo>> Schemas::ListTablesIn(const std::string& name_space) {
  co_await DescribeNamespace(name_space);
  std::vector<TableInfo> tables = co_await engine_.ListTables();
  std::erase_if(tables, [&](const TableInfo& table) { return table.schema.name.name_space() != name_space; });
  co_return tables;
}

Task<TableInfo> Schemas::DescribeTable(const TableName& table) {
  std::optional<TableInfo> info = co_await engine_.FindTable(table);
  if (!info) ThrowTableNotFound(table);
  co_return std::move(*info);
}

Task<std::vector<Region>> Schemas::ListRegionsOrNone(const TableName& table) {
  std::vector<Region> regions;
  try {
    regions = co_await engine_.ListRegions(table);
  } catch (const Error& error) {
    if (error.code() != Code::kTableNotFound) throw;
  }
  co_return regions;
}

Task<Region> Schemas::RegionOf(const TableName& table, std::string_view row) {
  const std::vector<Region> regions = co_await engine_.ListRegions(table);
  co_return *std::prev(std::ranges::upper_bound(regions, row, std::less<>(), &Region::start_key));
}

Task<> Schemas::CreateTable(TableSchema schema, std::vector<std::string> split_keys) {
  if (schema.name.name_space() == kSystemNamespace) {
    throw Error(Code::kRefused, "namespace {} is reserved", Quoted(kSystemNamespace));
  }
  Normalize(schema);
  NormalizeSplitKeys(split_keys);
  co_await engine_.CreateTable(schema, split_keys);
}

Task<> Schemas::AlterTable(const TableName& table, std::function<void(TableSchema&)> edit) {
  const std::function<void(TableSchema&)> checked_edit = [&edit](TableSchema& schema) {
    edit(schema);
    Normalize(schema);
  };
  co_await engine_.AlterTable(table, checked_edit);
}

Task<> Schemas::AddFamily(const TableName& table, const FamilySchema& family) {
  return AlterTable(table, [&](TableSchema& schema) {
    if (std::ranges::count(schema.families, family.name, &FamilySchema::name) != 0) {
      throw Error(Code::kBadFamilyChange, "table {} already has column family {}", Quoted(table.text()),
                  Quoted(family.name));
    }
    schema.families.push_back(family);
  });
}

Task<> Schemas::ReplaceFamily(const TableName& table, const FamilySchema& family) {
  return AlterTable(table, [&](TableSchema& schema) { *ExistingFamily(schema, family.name) = family; });
}

Task<> Schemas::DropFamily(const TableName& table, const std::string& family) {
  return AlterTable(table, [&](TableSchema& schema) {
    schema.families.erase(ExistingFamily(schema, family));
    if (schema.families.empty()) {
      throw Error(Code::kBadFamilyChange, "family {} is the only column family of table {}", Quoted(family),
                  Quoted(table.text()));
    }
  });
}

Task<std::vector<NamespaceSchema>> Schemas::ListNamespaces() {
  std::vector<NamespaceSchema> namespaces = co_await engine_.ListNamespaces();
  std::erase_if(namespaces, [](const NamespaceSchema& each) { return each.name == kInternalNamespace; });
  co_return namespaces;
}

Task<NamespaceSchema> Schemas::DescribeNamespace(const std::string& name) {
  const std::vector<NamespaceSchema> namespaces = co_await ListNamespaces();
  const auto found = std::ranges::find(namespaces, name, &NamespaceSchema::name);
  if (found == namespaces.end()) ThrowNamespaceNotFound(name);
  co_return *found;
}

Task<> Schemas::CreateNamespace(const NamespaceSchema& schema) {
  Validate(schema);
  return engine_.CreateNamespace(schema);
}

Task<> Schemas::AlterNamespace(const NamespaceSchema& schema) {
  Validate(schema);
  return engine_.AlterNamespace(schema);
}

Task<> Schemas::DropNamespace(const std::string& name) {
  if (name == kDefaultNamespace || name == kSystemNamespace || name == kInternalNamespace) {
    throw Error(Code::kRefused, "namespace {} is reserved and cannot be deleted", Quoted(name));
  }
  return engine_.DropNamespace(name);
}

}  // namespace cellar
