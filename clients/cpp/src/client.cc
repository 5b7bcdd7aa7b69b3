#include "cellar/client.h"

#include "session.h"
#include "wire_types.h"

namespace cellar {
namespace {

namespace wire = internal::wire;

constexpr std::string_view kDefaultNamespace = "default";

wire::TTableName NameMessage(const std::string& table) {
  wire::TTableName message;
  const size_t colon = table.find(':');
  const bool is_qualified = colon != std::string::npos;
  message.__set_ns(is_qualified ? table.substr(0, colon) : std::string(kDefaultNamespace));
  message.qualifier = is_qualified ? table.substr(colon + 1) : table;
  return message;
}

wire::TColumnFamilyDescriptor DescriptorMessage(const Family& family) {
  wire::TColumnFamilyDescriptor message;
  message.name = family.name;
  if (!family.settings.empty()) message.__set_attributes(family.settings);
  if (family.max_versions) message.__set_maxVersions(*family.max_versions);
  if (family.ttl) {
    const auto seconds = family.ttl->count();
    if (seconds < 1 || !std::in_range<int32_t>(seconds)) throw Refused("a family's ttl is from 1 second to 68 years");
    message.__set_timeToLive(static_cast<int32_t>(seconds));
  }
  return message;
}

Family FamilyOf(wire::TColumnFamilyDescriptor message) {
  Family family{.name = std::move(message.name), .settings = std::move(message.attributes)};
  if (message.__isset.maxVersions) family.max_versions = message.maxVersions;
  if (message.__isset.timeToLive && message.timeToLive != INT32_MAX) family.ttl.emplace(message.timeToLive);
  for (const char* setting : {"VERSIONS", "TTL"}) family.settings.erase(setting);
  return family;
}

void ChangeSchema(internal::Session& session, const std::string& method, const auto&... arguments) {
  session.Write(nullptr, [&](internal::Connection& connection, const std::string& /*token*/) {
    connection.Call(method, arguments...);
  });
}

}  // namespace

Client::Client(const ClientOptions& options) : session_(std::make_shared<internal::Session>(options)) {}

ServerInfo Client::Info() const {
  ServerInfo info;
  session_->Retry([&] { info = session_->pool().Acquire()->info(); });
  return info;
}

std::vector<std::string> Client::ListTables() const {
  std::vector<std::string> tables;
  for (const wire::TTableName& name : session_->Read<std::vector<wire::TTableName>>(
           "getTableNamesByPattern", std::string(".*"), /*includeSysTables=*/false)) {
    tables.push_back(name.ns.empty() || name.ns == kDefaultNamespace ? name.qualifier : name.ns + ":" + name.qualifier);
  }
  return tables;
}

bool Client::TableExists(const std::string& table) const {
  return session_->Read<bool>("tableExists", NameMessage(table));
}

TableDescription Client::DescribeTable(const std::string& table) const {
  auto descriptor = session_->Read<wire::TTableDescriptor>("getTableDescriptor", NameMessage(table));
  TableDescription description{{}, session_->Read<bool>("isTableEnabled", NameMessage(table))};
  for (auto& family : descriptor.columns) description.families.push_back(FamilyOf(std::move(family)));
  return description;
}

void Client::CreateTable(const std::string& table, const std::vector<Family>& families) const {
  if (families.empty()) throw Refused("a table needs at least one family");
  wire::TTableDescriptor descriptor;
  descriptor.tableName = NameMessage(table);
  for (const Family& family : families) descriptor.columns.push_back(DescriptorMessage(family));
  descriptor.__isset.columns = true;
  ChangeSchema(*session_, "createTable", descriptor);
}

void Client::DisableTable(const std::string& table) const {
  ChangeSchema(*session_, "disableTable", NameMessage(table));
}

void Client::EnableTable(const std::string& table) const { ChangeSchema(*session_, "enableTable", NameMessage(table)); }

void Client::DeleteTable(const std::string& table) const { ChangeSchema(*session_, "deleteTable", NameMessage(table)); }

void Client::TruncateTable(const std::string& table) const {
  ChangeSchema(*session_, "truncateTable", NameMessage(table), /*preserveSplits=*/true);
}

void Client::AddFamily(const std::string& table, const Family& family) const {
  ChangeSchema(*session_, "addColumnFamily", NameMessage(table), DescriptorMessage(family));
}

void Client::DeleteFamily(const std::string& table, const std::string& family) const {
  ChangeSchema(*session_, "deleteColumnFamily", NameMessage(table), family);
}

void Client::CreateNamespace(const std::string& name) const {
  wire::TNamespaceDescriptor descriptor;
  descriptor.name = name;
  ChangeSchema(*session_, "createNamespace", descriptor);
}

void Client::DeleteNamespace(const std::string& name) const { ChangeSchema(*session_, "deleteNamespace", name); }

}  // namespace cellar
