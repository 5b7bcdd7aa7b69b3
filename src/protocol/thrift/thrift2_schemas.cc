#include "THBaseService.h"
#include "protocol/thrift/rows.h"
#include "protocol/thrift/thrift2_descriptors.h"

namespace cellar::thrift {
namespace {

Task<> CreateTable(const Call& call, hbase2::THBaseService_createTable_args& arguments) {
  return call.services.schemas.CreateTable(SchemaOf(arguments.desc), std::move(arguments.splitKeys));
}

Task<> ModifyTable(const Call& call, hbase2::THBaseService_modifyTable_args& arguments) {
  const TableSchema replacement = SchemaOf(arguments.desc);
  co_await call.services.schemas.AlterTable(replacement.name, [&](TableSchema& schema) { schema = replacement; });
}

Task<> DeleteTable(const Call& call, hbase2::THBaseService_deleteTable_args& arguments) {
  const TableName table = NameOf(arguments.tableName);
  co_await call.services.schemas.DropTable(table);
}

Task<> TruncateTable(const Call& call, hbase2::THBaseService_truncateTable_args& arguments) {
  const TableName table = NameOf(arguments.tableName);
  co_await call.services.schemas.TruncateTable(table, arguments.preserveSplits);
}

template <bool Enabled, typename Arguments>
Task<> SetEnabled(const Call& call, Arguments& arguments) {
  const TableName table = NameOf(arguments.tableName);
  co_await call.services.schemas.SetEnabled(table, Enabled);
}

template <auto Change, typename Arguments>
Task<> ChangeFamily(const Call& call, Arguments& arguments) {
  const TableName table = NameOf(arguments.tableName);
  const FamilySchema family = SchemaOf(arguments.column);
  co_await (call.services.schemas.*Change)(table, family);
}

Task<> DeleteFamily(const Call& call, hbase2::THBaseService_deleteColumnFamily_args& arguments) {
  const TableName table = NameOf(arguments.tableName);
  co_await call.services.schemas.DropFamily(table, arguments.column);
}

Task<> TableExists(const Call& call, hbase2::THBaseService_tableExists_args& arguments) {
  const TableName table = NameOf(arguments.tableName);
  const std::optional<TableInfo> info = co_await call.services.schemas.FindTable(table);
  ReturnBool(call, info.has_value());
}

template <bool Enabled, typename Arguments>
Task<> HasState(const Call& call, Arguments& arguments) {
  const TableName table = NameOf(arguments.tableName);
  const TableInfo info = co_await call.services.schemas.DescribeTable(table);
  ReturnBool(call, info.enabled == Enabled);
}

Task<> GetDescriptor(const Call& call, hbase2::THBaseService_getTableDescriptor_args& arguments) {
  const TableName table = NameOf(arguments.table);
  const TableInfo info = co_await call.services.schemas.DescribeTable(table);
  call.Return<hbase2::THBaseService_getTableDescriptor_result>(DescriptorOf(info.schema));
}

// In the order asked, without those that do not exist.
Task<std::vector<TableInfo>> FindTables(GuardedSchemas& schemas, const std::vector<hbase2::TTableName>& names) {
  std::vector<TableInfo> tables;
  std::set<std::string> seen;
  for (const hbase2::TTableName& name : names) {
    const TableName table = NameOf(name);
    if (!seen.insert(table.text()).second) continue;
    std::optional<TableInfo> info = co_await schemas.FindTable(table);
    if (info) tables.push_back(std::move(*info));
  }
  co_return tables;
}

template <typename Arguments>
Task<std::vector<TableInfo>> ListTables(GuardedSchemas& schemas, const Arguments& arguments) {
  if constexpr (requires { arguments.regex; }) {
    return schemas.ListTables(IfSet(arguments.__isset.regex, arguments.regex));
  } else if constexpr (requires { arguments.name; }) {
    return schemas.ListTablesIn(arguments.name);
  } else {
    return FindTables(schemas, arguments.tables);
  }
}

template <typename Arguments>
Task<> ListDescriptors(const Call& call, Arguments& arguments) {
  const std::vector<TableInfo> tables = co_await ListTables(call.services.schemas, arguments);
  std::vector<hbase2::TTableDescriptor> descriptors;
  descriptors.reserve(tables.size());
  for (const TableInfo& table : tables) descriptors.push_back(DescriptorOf(table.schema));
  call.Return<hbase2::THBaseService_getTableDescriptors_result>(std::move(descriptors));
}

template <typename Arguments>
Task<> ListNames(const Call& call, Arguments& arguments) {
  const std::vector<TableInfo> tables = co_await ListTables(call.services.schemas, arguments);
  std::vector<hbase2::TTableName> names;
  names.reserve(tables.size());
  for (const TableInfo& table : tables) names.push_back(DescriptorOf(table.schema.name));
  call.Return<hbase2::THBaseService_getTableNamesByPattern_result>(std::move(names));
}

template <auto Change, typename Arguments>
Task<> ChangeNamespace(const Call& call, Arguments& arguments) {
  const NamespaceSchema schema = SchemaOf(arguments.namespaceDesc);
  co_await (call.services.schemas.*Change)(schema);
}

Task<> DeleteNamespace(const Call& call, hbase2::THBaseService_deleteNamespace_args& arguments) {
  return call.services.schemas.DropNamespace(arguments.name);
}

Task<> GetNamespace(const Call& call, hbase2::THBaseService_getNamespaceDescriptor_args& arguments) {
  const NamespaceSchema schema = co_await call.services.schemas.DescribeNamespace(arguments.name);
  call.Return<hbase2::THBaseService_getNamespaceDescriptor_result>(DescriptorOf(schema));
}

Task<> ListNamespaces(const Call& call, hbase2::THBaseService_listNamespaceDescriptors_args& /*arguments*/) {
  const std::vector<NamespaceSchema> namespaces = co_await call.services.schemas.ListNamespaces();
  std::vector<hbase2::TNamespaceDescriptor> descriptors;
  descriptors.reserve(namespaces.size());
  for (const NamespaceSchema& schema : namespaces) descriptors.push_back(DescriptorOf(schema));
  call.Return<hbase2::THBaseService_listNamespaceDescriptors_result>(std::move(descriptors));
}

Task<> ListNamespaceNames(const Call& call, hbase2::THBaseService_listNamespaces_args& /*arguments*/) {
  const std::vector<NamespaceSchema> namespaces = co_await call.services.schemas.ListNamespaces();
  std::vector<std::string> names;
  names.reserve(namespaces.size());
  for (const NamespaceSchema& schema : namespaces) names.push_back(schema.name);
  call.Return<hbase2::THBaseService_listNamespaces_result>(std::move(names));
}

constexpr std::array kMethods = {
    CELLAR_THRIFT2_METHOD(createTable, CreateTable),
    CELLAR_THRIFT2_METHOD(modifyTable, ModifyTable),
    CELLAR_THRIFT2_METHOD(deleteTable, DeleteTable),
    CELLAR_THRIFT2_METHOD(truncateTable, TruncateTable),
    CELLAR_THRIFT2_METHOD(enableTable, SetEnabled<true>),
    CELLAR_THRIFT2_METHOD(disableTable, SetEnabled<false>),
    CELLAR_THRIFT2_METHOD(addColumnFamily, ChangeFamily<&GuardedSchemas::AddFamily>),
    CELLAR_THRIFT2_METHOD(modifyColumnFamily, ChangeFamily<&GuardedSchemas::ReplaceFamily>),
    CELLAR_THRIFT2_METHOD(deleteColumnFamily, DeleteFamily),
    CELLAR_THRIFT2_METHOD(tableExists, TableExists),
    CELLAR_THRIFT2_METHOD(isTableEnabled, HasState<true>),
    CELLAR_THRIFT2_METHOD(isTableDisabled, HasState<false>),
    CELLAR_THRIFT2_METHOD(getTableDescriptor, GetDescriptor),
    CELLAR_THRIFT2_METHOD(getTableDescriptors, ListDescriptors),
    CELLAR_THRIFT2_METHOD(getTableDescriptorsByPattern, ListDescriptors),
    CELLAR_THRIFT2_METHOD(getTableDescriptorsByNamespace, ListDescriptors),
    CELLAR_THRIFT2_METHOD(getTableNamesByPattern, ListNames),
    CELLAR_THRIFT2_METHOD(getTableNamesByNamespace, ListNames),
    CELLAR_THRIFT2_METHOD(createNamespace, ChangeNamespace<&GuardedSchemas::CreateNamespace>),
    CELLAR_THRIFT2_METHOD(modifyNamespace, ChangeNamespace<&GuardedSchemas::AlterNamespace>),
    CELLAR_THRIFT2_METHOD(deleteNamespace, DeleteNamespace),
    CELLAR_THRIFT2_METHOD(getNamespaceDescriptor, GetNamespace),
    CELLAR_THRIFT2_METHOD(listNamespaceDescriptors, ListNamespaces),
    CELLAR_THRIFT2_METHOD(listNamespaces, ListNamespaceNames),
};

}  // namespace

std::span<const Method> Thrift2SchemaMethods() { return kMethods; }

}  // namespace cellar::thrift
