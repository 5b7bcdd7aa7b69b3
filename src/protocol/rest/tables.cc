#include <set>

#include "protocol/rest/call.h"
#include "protocol/rest/handlers.h"

namespace cellar::rest {
namespace {

using Edit = void (*)(TableSchema& schema, const TableSchema& given);

void Replace(TableSchema& schema, const TableSchema& given) { schema = given; }

void Merge(TableSchema& schema, const TableSchema& given) {
  std::set<std::string_view> named;
  for (const FamilySchema& family : given.families) named.insert(family.name);
  std::erase_if(schema.families, [&named](const FamilySchema& family) { return named.contains(family.name); });
  schema.families.insert(schema.families.end(), given.families.begin(), given.families.end());
  for (const auto& [name, value] : given.attributes) schema.attributes[name] = value;
}

// Creates the table from the body, or if it exists edits it. Returns whether it was created.
Task<bool> CreateOrEdit(const Call& call, Edit edit) {
  TableSchema given{call.table()};
  const auto decode = [&] { given = ParseTableSchema(call.body, given.name); };
  co_await call.Decode(decode);
  // Replies add it, and clients send back what they were given.
  given.attributes.erase("IS_META");

  GuardedSchemas& schemas = call.services.schemas;
  const std::optional<TableInfo> existing = co_await schemas.FindTable(given.name);
  if (!existing) {
    try {
      Task<> creation = schemas.CreateTable(given);
      co_await creation;
      co_return true;
    } catch (const Error& error) {
      if (error.code() != Code::kTableExists) throw;
    }
  }
  const std::function<void(TableSchema&)> edit_by_given = [&](TableSchema& schema) { edit(schema, given); };
  co_await schemas.AlterTable(given.name, edit_by_given);
  co_return false;
}

}  // namespace

Task<> ListTables(const Call& call) {
  const std::vector<TableInfo> tables = co_await call.services.schemas.ListTables();
  std::vector<std::string> names;
  names.reserve(tables.size());
  for (const TableInfo& table : tables) names.push_back(table.schema.name.text());
  WriteTableList(call.reply(), names);
}

Task<> CheckTableExists(const Call& call) {
  const TableName table = call.table();
  co_await call.services.schemas.DescribeTable(table);
}

Task<> GetRegions(const Call& call) {
  const TableName table = call.table();
  const std::vector<Region> regions = co_await call.services.schemas.ListRegions(table);
  WriteRegions(call.reply(), table, regions, call.connection.local_address().text());
}

Task<> GetSchema(const Call& call) {
  const TableName table = call.table();
  TableInfo info = co_await call.services.schemas.DescribeTable(table);
  WriteSchema(call.reply(), std::move(info.schema));
}

Task<> ReplaceSchema(const Call& call) {
  co_await CreateOrEdit(call, Replace);
  call.SetCreated({call.table().text(), "schema"});
}

Task<> UpdateSchema(const Call& call) {
  const bool created = co_await CreateOrEdit(call, Merge);
  if (created) call.SetCreated({call.table().text(), "schema"});
}

Task<> DropTable(const Call& call) {
  const TableName table = call.table();
  try {
    co_await call.services.schemas.SetEnabled(table, false);
  } catch (const Error& error) {
    if (error.code() != Code::kTableDisabled) throw;
  }
  co_await call.services.schemas.DropTable(table);
}

}  // namespace cellar::rest
