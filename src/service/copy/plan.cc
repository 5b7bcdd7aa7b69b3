#include "service/copy/plan.h"

#include <algorithm>

#include "base/error.h"
#include "model/limits.h"
#include "service/copy/batches.h"
#include "service/copy/journal.h"

namespace cellar::copy {
namespace {

constexpr const char* kReadOnly = "READONLY";

// Of a table with more regions than a new one may have, every so many.
std::vector<std::string> SplitKeysOf(const std::vector<Region>& regions) {
  size_t bytes = 0;
  for (const Region& region : regions) bytes += region.start_key.size();
  const size_t step = 1 + std::max(regions.size() / kSplitKeysMax, bytes / kSchemaBytesMax);
  std::vector<std::string> keys;
  for (size_t at = step; at < regions.size(); at += step) keys.push_back(regions[at].start_key);
  return keys;
}

// Any server that has started has written the one cell of `site`, which a copy replaces.
bool IsBookkeeping(const TableName& table) { return table == Journal::Table() || table == TableName::Internal("site"); }

bool KeepTheSameCells(const TableSchema& one, const TableSchema& other) {
  const auto essence = [](const FamilySchema& family) { return std::pair(family.name, family.retention()); };
  return std::ranges::is_permutation(one.families, other.families, {}, essence, essence);
}

}  // namespace

Task<Plan> Plan::Of(Engine& source, const Choice& choice) {
  const bool takes_all = choice.tables.empty() && !choice.data_types;
  Plan plan;
  plan.source_id = co_await source.ClusterId();
  Journal journal(source);
  const bool is_unfinished = co_await journal.Load();
  if (is_unfinished) {
    throw Error(Code::kRefused, "the source is itself the destination of an unfinished copy; finish or abandon that");
  }
  std::vector<TableInfo> all = co_await source.ListTables();
  const auto name_of = [](const TableInfo& table) -> const TableName& { return table.schema.name; };
  for (const TableName& name : choice.tables) {
    if (std::ranges::count(all, name, name_of) == 0) ThrowTableNotFound(name);
  }
  for (TableInfo& table : all) {
    const TableName& name = table.schema.name;
    const bool is_chosen = name.is_internal() ? choice.data_types : std::ranges::count(choice.tables, name) != 0;
    if ((!takes_all && !is_chosen) || name == Journal::Table()) continue;
    if (!table.enabled) {
      throw Error(Code::kTableDisabled, "table {} is disabled; enable it, or choose others with --table",
                  Quoted(name.text()));
    }
    Normalize(table.schema);
    const std::vector<Region> regions = co_await source.ListRegions(name);
    plan.tables.push_back({std::move(table.schema), SplitKeysOf(regions)});
  }
  plan.namespaces = co_await source.ListNamespaces();
  std::erase_if(plan.namespaces, [&](const NamespaceSchema& each) {
    const auto is_inside = [&each](const Table& table) { return table.schema.name.name_space() == each.name; };
    return !takes_all && std::ranges::none_of(plan.tables, is_inside);
  });
  co_return plan;
}

Task<> Plan::RequireRoomIn(Engine& destination) const {
  const bool has_data_types =
      std::ranges::any_of(tables, [](const Table& each) { return each.schema.name.is_internal(); });
  const std::vector<TableInfo> existing = co_await destination.ListTables();
  for (const TableInfo& there : existing) {
    const TableName& name = there.schema.name;
    const auto planned = std::ranges::find_if(tables, [&name](const Table& each) { return each.schema.name == name; });
    const bool is_in_the_way = name.is_internal() ? has_data_types && !IsBookkeeping(name) : planned != tables.end();
    if (!is_in_the_way) continue;
    const bool is_empty = co_await IsEmpty(destination, name);
    if (!is_empty) {
      throw Error(Code::kRefused,
                  "the destination already holds {} in table {}, and a copy never mixes into data; choose other tables "
                  "with --table",
                  name.is_internal() ? "data types or objects" : "rows", Quoted(name.text()));
    }
    if (planned != tables.end() && !KeepTheSameCells(planned->schema, there.schema)) {
      throw Error(Code::kRefused, "the destination's table {} has other families, VERSIONS or TTL; drop it first",
                  Quoted(name.text()));
    }
  }
}

Task<> Plan::Prepare(Engine& destination) const {
  const std::vector<NamespaceSchema> existing = co_await destination.ListNamespaces();
  for (const NamespaceSchema& schema : namespaces) {
    if (std::ranges::count(existing, schema.name, &NamespaceSchema::name) == 0) {
      co_await destination.CreateNamespace(schema);
    }
  }
  for (const Table& table : tables) {
    const std::optional<TableInfo> found = co_await destination.FindTable(table.schema.name);
    if (found) continue;
    TableSchema writable = table.schema;
    if (writable.read_only()) writable.attributes.erase(kReadOnly);
    co_await destination.CreateTable(writable, table.split_keys);
  }
}

Task<> Plan::Seal(Engine& destination) const {
  const std::function<void(TableSchema&)> seal = [](TableSchema& schema) { schema.attributes[kReadOnly] = "true"; };
  for (const Table& table : tables) {
    if (table.schema.read_only()) co_await destination.AlterTable(table.schema.name, seal);
  }
}

}  // namespace cellar::copy
