#include "service/internal_tables.h"

#include "base/error.h"

namespace cellar {
namespace {

// An earlier start, or another server on the same store, may have been first.
Task<> Ignoring(Code code, Task<> creation) {
  try {
    co_await creation;
  } catch (const Error& error) {
    if (error.code() != code) throw;
  }
}

}  // namespace

Task<> EnsureInternalTable(Engine& engine, const TableName& table, std::vector<std::string> families,
                           std::vector<std::string> split_keys) {
  const std::optional<TableInfo> existing = co_await engine.FindTable(table);
  if (existing) co_return;
  const NamespaceSchema name_space{std::string(kInternalNamespace)};
  co_await Ignoring(Code::kNamespaceExists, engine.CreateNamespace(name_space));
  TableSchema schema{table};
  for (std::string& family : families) schema.families.emplace_back(std::move(family)).SetNumber("VERSIONS", 1);
  Normalize(schema);
  co_await Ignoring(Code::kTableExists, engine.CreateTable(schema, split_keys));
}

}  // namespace cellar
