// EmbeddedEngine's calls on tables and namespaces.

#include <algorithm>

#include "engine/embedded/embedded_engine.h"
#include "engine/embedded/store.h"

namespace cellar::embedded {
namespace {

Task<std::shared_ptr<const Catalog>> CatalogOf(StoreKeeper& keeper) {
  const std::shared_ptr<Store> store = co_await keeper.BorrowToRead();
  co_return store->catalog();
}

// A store that was filled under a larger limit still takes the changes that add nothing.
void RequireRoom(const Catalog& before, const Catalog& after, size_t bytes_max) {
  if (const size_t bytes = after.Bytes(); bytes > bytes_max && bytes > before.Bytes()) {
    throw Error(Code::kTooLarge,
                "all schemas together would be over the limit of {} bytes; drop some or raise --memory", bytes_max);
  }
}

}  // namespace

Task<> EmbeddedEngine::EditCatalog(std::function<void(Catalog&, Timestamp now)> edit) {
  const std::shared_ptr<Store> store = keeper_.BorrowToWrite();
  co_await pool_.Run([&] {
    store->EditCatalog([&](Catalog& catalog) {
      edit(catalog, store->now());
      RequireRoom(*store->catalog(), catalog, store->options().schema_bytes_max);
    });
  });
  store->janitor().PurgeDroppedSpaces();
}

Task<std::vector<TableInfo>> EmbeddedEngine::ListTables() {
  const std::shared_ptr<const Catalog> catalog = co_await CatalogOf(keeper_);
  std::vector<TableInfo> tables;
  for (const auto& [name, table] : catalog->tables) tables.push_back({table->schema, table->enabled});
  co_return tables;
}

Task<std::optional<TableInfo>> EmbeddedEngine::FindTable(const TableName& table) {
  const std::shared_ptr<const Catalog> catalog = co_await CatalogOf(keeper_);
  std::optional<TableInfo> info;
  if (const auto found = catalog->tables.find(table.text()); found != catalog->tables.end()) {
    info = {found->second->schema, found->second->enabled};
  }
  co_return info;
}

Task<std::vector<Region>> EmbeddedEngine::ListRegions(const TableName& table) {
  const std::shared_ptr<const Catalog> catalog = co_await CatalogOf(keeper_);
  const std::shared_ptr<const Table> stored = catalog->TableNamed(table);
  std::vector<Region> regions(1);
  for (const std::string& key : stored->split_keys) {
    regions.back().end_key = key;
    regions.emplace_back().start_key = key;
  }
  for (size_t index = 0; Region & region : regions) {
    region.id = stored->created_at;
    // HBase's form: table, start key, id, and 32 hex digits that are unique to the region.
    region.name =
        fmt::format("{},{},{}.{:016x}{:016x}.", table.text(), region.start_key, region.id, stored->cell_space, index++);
  }
  co_return regions;
}

Task<> EmbeddedEngine::CreateTable(const TableSchema& schema, const std::vector<std::string>& split_keys) {
  return EditCatalog([&](Catalog& catalog, Timestamp now) { catalog.CreateTable(schema, split_keys, now); });
}

Task<> EmbeddedEngine::AlterTable(const TableName& table, const std::function<void(TableSchema&)>& edit) {
  bool dropped_family = false;
  co_await EditCatalog([&](Catalog& catalog, Timestamp /*now*/) {
    const std::shared_ptr<const Table> before = catalog.TableNamed(table);
    TableSchema schema = before->schema;
    edit(schema);
    dropped_family =
        !std::ranges::includes(schema.families, before->schema.families, {}, &FamilySchema::name, &FamilySchema::name);
    catalog.AlterTable(std::move(schema));
  });
  if (dropped_family) co_await Compact(table, false);
}

Task<> EmbeddedEngine::SetEnabled(const TableName& table, bool enabled) {
  return EditCatalog([&table, enabled](Catalog& catalog, Timestamp /*now*/) { catalog.SetEnabled(table, enabled); });
}

Task<> EmbeddedEngine::TruncateTable(const TableName& table, bool keep_split_keys) {
  return EditCatalog([&table, keep_split_keys](Catalog& catalog, Timestamp now) {
    catalog.TruncateTable(table, keep_split_keys, now);
  });
}

Task<> EmbeddedEngine::DropTable(const TableName& table) {
  return EditCatalog([&](Catalog& catalog, Timestamp /*now*/) { catalog.DropTable(table); });
}

Task<> EmbeddedEngine::Compact(const TableName& table, bool major) {
  if (major) co_await EditCatalog([&](Catalog& catalog, Timestamp /*now*/) { catalog.ForgetDeletes(table); });
  const std::shared_ptr<Store> store = keeper_.BorrowToWrite();
  store->janitor().CompactTable(store->catalog()->TableNamed(table)->schema.name);
}

Task<std::vector<NamespaceSchema>> EmbeddedEngine::ListNamespaces() {
  const std::shared_ptr<const Catalog> catalog = co_await CatalogOf(keeper_);
  std::vector<NamespaceSchema> namespaces;
  for (const auto& [name, configuration] : catalog->namespaces) namespaces.push_back({name, configuration});
  co_return namespaces;
}

Task<> EmbeddedEngine::CreateNamespace(const NamespaceSchema& schema) {
  return EditCatalog([&](Catalog& catalog, Timestamp /*now*/) { catalog.CreateNamespace(schema); });
}

Task<> EmbeddedEngine::AlterNamespace(const NamespaceSchema& schema) {
  return EditCatalog([&](Catalog& catalog, Timestamp /*now*/) { catalog.AlterNamespace(schema); });
}

Task<> EmbeddedEngine::DropNamespace(const std::string& name) {
  return EditCatalog([&](Catalog& catalog, Timestamp /*now*/) { catalog.DropNamespace(name); });
}

Task<std::string> EmbeddedEngine::ClusterId() { co_return keeper_.BorrowAtOnce()->catalog()->cluster_id; }

}  // namespace cellar::embedded
