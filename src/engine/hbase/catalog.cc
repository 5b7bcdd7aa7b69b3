#include "engine/hbase/catalog.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "engine/engine.h"
#include "engine/hbase/schema_messages.h"

namespace cellar::hbase {
namespace {

constexpr std::chrono::seconds kSchemaLifetime(1);
// How long a write waits for the master when an older schema will do.
constexpr std::chrono::milliseconds kRefreshPatience(500);

// HBase words these with little more than the name.
Task<> Reworded(Task<> change, const std::string& name) {
  try {
    co_await change;
  } catch (const Error& error) {
    const auto reword = [&](Code code, fmt::format_string<std::string> message) {
      if (error.code() == code) throw Error(code, message, Quoted(name));
    };
    reword(Code::kTableNotFound, "table does not exist: {}");
    reword(Code::kTableExists, "table name already in use: {}");
    reword(Code::kTableDisabled, "table {} is disabled");
    reword(Code::kTableEnabled, "table {} is enabled; this call needs a disabled table");
    reword(Code::kNamespaceExists, "namespace {} already exists");
    if (error.code() == Code::kNamespaceNotFound) ThrowNamespaceNotFound(name.substr(0, name.find(':')));
    throw;
  }
}

}  // namespace

Task<bool> Catalog::ReadSchema(const TableName& table, pb::TableSchema& schema, Deadline deadline) {
  pb::TableNames names;
  *names.add_names() = MessageOf(table);
  pb::TableSchemas found;
  try {
    co_await master_.Ask("GetTableDescriptors", names, found, deadline);
  } catch (const Error& error) {
    if (error.code() != Code::kNamespaceNotFound) throw;
  }
  // The system's own tables are not for clients.
  if (found.schemas().empty() || table.name_space() == kSystemNamespace) co_return false;
  schema = found.schemas(0);
  co_return true;
}

Task<> Catalog::Refresh(KnownTable& table, Deadline deadline, bool surely) {
  // Cellar's own tables never change.
  const Deadline oldest =
      table.name.is_internal() ? Deadline() : Clock::now() - (surely ? Clock::duration() : kSchemaLifetime);
  if (table.schema_read_at > oldest) co_return;
  Lease turn(table.reading_schema);
  co_await turn.WaitFor(1);
  if (table.schema_read_at > oldest) co_return;
  const Deadline start = Clock::now();
  const bool has_older = table.schema_read_at.has_value();
  pb::TableSchema message;
  try {
    const Deadline given_up_at = has_older ? std::min(deadline, start + kRefreshPatience) : deadline;
    const bool exists = co_await ReadSchema(table.name, message, given_up_at);
    if (!exists) ThrowTableNotFound(table.name);
  } catch (const Error& error) {
    if (error.code() != Code::kUnavailable || !has_older) throw;
    table.schema_read_at = Clock::now();
    co_return;
  }
  table.families.clear();
  for (FamilySchema& family : SchemaOf(message).families) table.families.push_back(std::move(family.name));
  table.takes_tokens = HasTokenFamily(message);
  table.schema_read_at = start;
}

Task<bool> Catalog::TakesTokens(const TableName& table) {
  const TablePointer known = cluster_.Table(table);
  co_await Refresh(*known, cluster_.NewDeadline(), true);
  co_return known->takes_tokens;
}

Task<> Catalog::EnableTokens(const TableName& table) {
  const std::function<bool(pb::TableSchema&)> add = [](pb::TableSchema& message) {
    if (HasTokenFamily(message)) return false;
    AddTokenFamily(message);
    return true;
  };
  co_await Modify(table, add);
}

Task<std::vector<TableInfo>> Catalog::ListTables() {
  const Deadline deadline = cluster_.NewDeadline();
  const pb::TableNames all;
  pb::TableSchemas found;
  co_await master_.Ask("GetTableDescriptors", all, found, deadline);
  const std::set<std::string> not_enabled =
      co_await Persist(cluster_.loop(), deadline, [&] { return cluster_.meta().ListTablesNotEnabled(deadline); });
  std::vector<TableInfo> tables;
  for (const pb::TableSchema& message : found.schemas()) {
    TableInfo& table = tables.emplace_back(TableInfo{SchemaOf(message)});
    table.enabled = !not_enabled.contains(table.schema.name.text());
  }
  std::ranges::sort(tables, {}, [](const TableInfo& table) -> const std::string& { return table.schema.name.text(); });
  co_return tables;
}

Task<std::optional<TableInfo>> Catalog::FindTable(const TableName& table) {
  const Deadline deadline = cluster_.NewDeadline();
  std::optional<TableInfo> info;
  pb::TableSchema message;
  const bool exists = co_await ReadSchema(table, message, deadline);
  if (!exists) co_return info;
  const TableState state =
      co_await Persist(cluster_.loop(), deadline, [&] { return cluster_.meta().StateOf(table, deadline); });
  if (state != TableState::kMissing) info = {SchemaOf(message), state == TableState::kEnabled};
  co_return info;
}

// One attempt. While regions split or merge, a listing may overlap or have a gap.
Task<std::vector<LocationPointer>> Catalog::ListLocations(const TableName& table, Deadline deadline) {
  std::vector<LocationPointer> locations = co_await cluster_.meta().ListRegions(table, deadline);
  if (locations.empty()) ThrowTableNotFound(table);
  std::string_view end = locations.back()->region.end_key;
  for (const LocationPointer& location : locations) {
    if (location->region.start_key != std::exchange(end, location->region.end_key) ||
        !locations[0]->region.start_key.empty()) {
      throw Setback(Setback::Kind::kBusy, fmt::format("the regions of {} are changing", Quoted(table.text())));
    }
  }
  co_return locations;
}

Task<std::vector<Region>> Catalog::ListRegions(const TableName& table) {
  const Deadline deadline = cluster_.NewDeadline();
  const std::vector<LocationPointer> locations =
      co_await Persist(cluster_.loop(), deadline, [&] { return ListLocations(table, deadline); });
  std::vector<Region> regions;
  regions.reserve(locations.size());
  for (const LocationPointer& location : locations) regions.push_back(location->region);
  co_return regions;
}

Task<> Catalog::CreateTable(const TableSchema& schema, const std::vector<std::string>& split_keys) {
  pb::TableSchema message;
  WriteSchema(schema, message);
  if (schema.name.is_internal()) AddTokenFamily(message);
  pb::SplitKeys keys;
  keys.mutable_keys()->Add(split_keys.begin(), split_keys.end());
  co_await Reworded(master_.Run("CreateTable", message.SerializeAsString(), keys.SerializeAsString()),
                    schema.name.text());
}

Task<> Catalog::AlterTable(const TableName& table, const std::function<void(TableSchema&)>& edit) {
  const std::function<bool(pb::TableSchema&)> rewrite = [&edit](pb::TableSchema& message) {
    TableSchema schema = SchemaOf(message);
    edit(schema);
    WriteSchema(schema, message);
    return true;
  };
  co_await Modify(table, rewrite);
}

Task<> Catalog::Modify(const TableName& table, const std::function<bool(pb::TableSchema&)>& edit) {
  const TablePointer known = cluster_.Table(table);
  const Deadline deadline = cluster_.NewDeadline();
  Lease turn(known->changing_schema);
  co_await turn.WaitFor(1);
  pb::NewSchema changed;
  const bool exists = co_await ReadSchema(table, *changed.mutable_schema(), deadline);
  if (!exists) ThrowTableNotFound(table);
  if (!edit(*changed.mutable_schema())) co_return;
  co_await RunOnTable("ModifyTable", table, changed.SerializeAsString());
  turn.Release();
  // A row of such a table is deleted family by family, so every gateway has to know of a new one first.
  if (HasTokenFamily(changed.schema())) co_await cluster_.loop().Sleep(kSchemaLifetime);
}

Task<> Catalog::RunOnTable(std::string_view method, const TableName& table, std::optional<std::string> second_field) {
  if (table.name_space() == kSystemNamespace) ThrowTableNotFound(table);
  const absl::Cleanup forget = [&] { cluster_.Table(table)->Forget(); };
  co_await Reworded(master_.Run(method, MessageOf(table).SerializeAsString(), std::move(second_field)), table.text());
}

Task<> Catalog::SetEnabled(const TableName& table, bool enabled) {
  return RunOnTable(enabled ? "EnableTable" : "DisableTable", table);
}

Task<> Catalog::TruncateTable(const TableName& table, bool keep_split_keys) {
  pb::KeepSplitKeys keep;
  keep.set_keep(keep_split_keys);
  return RunOnTable("truncateTable", table, keep.SerializeAsString());
}

Task<> Catalog::DropTable(const TableName& table) { return RunOnTable("DeleteTable", table); }

Task<> Catalog::Compact(const TableName& table, bool major) {
  const Deadline deadline = cluster_.NewDeadline();
  co_await Persist(cluster_.loop(), deadline, [&] { return CompactRegions(table, major, deadline); });
}

Task<> Catalog::CompactRegions(const TableName& table, bool major, Deadline deadline) {
  const TableState state = co_await cluster_.meta().StateOf(table, deadline);
  if (state == TableState::kDisabled) co_return;
  const std::vector<LocationPointer> locations = co_await ListLocations(table, deadline);
  for (const LocationPointer& location : locations) {
    if (!location->server) throw Setback(Setback::Kind::kMisplaced, "a region is not online");
    pb::CompactRegion compact;
    SetRegionName(location->region.name, *compact.mutable_region());
    compact.set_is_major(major);
    pb::Empty nothing;
    const Request request{"CompactRegion", compact, deadline};
    co_await cluster_.connections().Call(*location->server, Service::kRegionAdmin, request, nothing);
  }
}

Task<std::vector<NamespaceSchema>> Catalog::ListNamespaces() {
  const pb::Empty nothing;
  pb::Namespaces found;
  co_await master_.Ask("ListNamespaceDescriptors", nothing, found, cluster_.NewDeadline());
  std::vector<NamespaceSchema> namespaces;
  for (const pb::Namespace& message : found.namespaces()) namespaces.push_back(SchemaOf(message));
  std::ranges::sort(namespaces, {}, &NamespaceSchema::name);
  co_return namespaces;
}

Task<> Catalog::CreateNamespace(const NamespaceSchema& schema) {
  return Reworded(master_.Run("CreateNamespace", MessageOf(schema).SerializeAsString()), schema.name);
}

Task<> Catalog::AlterNamespace(const NamespaceSchema& schema) {
  return Reworded(master_.Run("ModifyNamespace", MessageOf(schema).SerializeAsString()), schema.name);
}

Task<> Catalog::DropNamespace(const std::string& name) { return Reworded(master_.Run("DeleteNamespace", name), name); }

}  // namespace cellar::hbase
