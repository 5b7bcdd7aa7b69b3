#include "engine/embedded/catalog.h"

#include <algorithm>

#include "base/error.h"
#include "engine/engine.h"

namespace cellar::embedded {
namespace {

// What an entry of a map takes besides its texts.
constexpr size_t kEntryBytes = 128;

size_t BytesOf(const Attributes& attributes) {
  size_t bytes = 0;
  for (const auto& [name, value] : attributes) bytes += kEntryBytes + name.size() + value.size();
  return bytes;
}

size_t BytesOf(const Table& table) {
  size_t bytes = sizeof(table) + BytesOf(table.schema.attributes);
  for (const FamilySchema& family : table.schema.families) {
    bytes += sizeof(family) + sizeof(Family) + (2 * family.name.size()) + BytesOf(family.attributes) +
             BytesOf(family.configuration);
  }
  for (const std::string& key : table.split_keys) bytes += sizeof(std::string) + key.size();
  return bytes;
}

}  // namespace

const std::shared_ptr<const Table>& Catalog::TableNamed(const TableName& name) const {
  const auto entry = tables.find(name.text());
  if (entry == tables.end()) ThrowTableNotFound(name);
  return entry->second;
}

const std::shared_ptr<const Table>& Catalog::EnabledTable(const TableName& name) const {
  const std::shared_ptr<const Table>& table = TableNamed(name);
  if (!table->enabled) ThrowTableDisabled(name);
  return table;
}

const Table* Catalog::TableUsing(SpaceId space) const {
  for (const auto& [name, table] : tables) {
    if (table->cell_space == space || table->marker_space == space) return table.get();
  }
  return nullptr;
}

size_t Catalog::Bytes() const {
  size_t bytes = 0;
  for (const auto& [name, table] : tables) bytes += kEntryBytes + (2 * name.size()) + BytesOf(*table);
  for (const auto& [name, configuration] : namespaces) bytes += kEntryBytes + name.size() + BytesOf(configuration);
  return bytes;
}

void Catalog::RequireDisabled(const TableName& name) const {
  if (TableNamed(name)->enabled) {
    throw Error(Code::kTableEnabled, "table {} is enabled; this call needs a disabled table", Quoted(name.text()));
  }
}

Table& Catalog::Edit(const TableName& name) {
  const auto copy = std::make_shared<Table>(*TableNamed(name));
  tables[name.text()] = copy;
  return *copy;
}

void Catalog::Renew(SpaceId& space) { dropped_spaces.insert(std::exchange(space, next_space++)); }

void Catalog::CreateTable(const TableSchema& schema, const std::vector<std::string>& split_keys, Timestamp now) {
  if (!namespaces.contains(std::string(schema.name.name_space()))) ThrowNamespaceNotFound(schema.name.name_space());
  const auto table = std::make_shared<Table>(schema.name);
  if (!tables.emplace(schema.name.text(), table).second) {
    throw Error(Code::kTableExists, "table name already in use: {}", Quoted(schema.name.text()));
  }
  table->SetSchema(schema);
  table->cell_space = next_space++;
  table->marker_space = next_space++;
  table->split_keys = split_keys;
  table->created_at = now;
}

void Catalog::AlterTable(TableSchema schema) {
  Table& table = Edit(schema.name);
  table.SetSchema(std::move(schema));
}

void Catalog::SetEnabled(const TableName& name, bool enabled) {
  if (enabled) {
    RequireDisabled(name);
  } else {
    std::ignore = EnabledTable(name);
  }
  Edit(name).enabled = enabled;
}

void Catalog::TruncateTable(const TableName& name, bool keep_split_keys, Timestamp now) {
  RequireDisabled(name);
  Table& table = Edit(name);
  Renew(table.cell_space);
  Renew(table.marker_space);
  if (!keep_split_keys) table.split_keys.clear();
  table.created_at = now;
  table.enabled = true;
}

void Catalog::DropTable(const TableName& name) {
  RequireDisabled(name);
  dropped_spaces.insert({TableNamed(name)->cell_space, TableNamed(name)->marker_space});
  tables.erase(name.text());
}

void Catalog::ForgetDeletes(const TableName& name) { Renew(Edit(name).marker_space); }

void Catalog::CreateNamespace(const NamespaceSchema& schema) {
  if (!namespaces.emplace(schema.name, schema.configuration).second) {
    throw Error(Code::kNamespaceExists, "namespace {} already exists", Quoted(schema.name));
  }
}

void Catalog::AlterNamespace(const NamespaceSchema& schema) {
  if (!namespaces.contains(schema.name)) ThrowNamespaceNotFound(schema.name);
  namespaces[schema.name] = schema.configuration;
}

void Catalog::DropNamespace(const std::string& name) {
  if (namespaces.erase(name) == 0) ThrowNamespaceNotFound(name);
  for (const auto& [text, table] : tables) {
    if (table->schema.name.name_space() == name) {
      throw Error(Code::kRefused, "namespace {} still holds table {}", Quoted(name), Quoted(text));
    }
  }
}

}  // namespace cellar::embedded
