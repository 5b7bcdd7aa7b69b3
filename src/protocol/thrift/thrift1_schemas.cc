#include <absl/strings/ascii.h>

#include "Hbase.h"
#include "base/error.h"
#include "model/column_name.h"
#include "protocol/thrift/rows.h"

namespace cellar::thrift {
namespace {

FamilySchema FamilyOf(const hbase1::ColumnDescriptor& given) {
  FamilySchema family{std::string(ColumnName(given.name).family)};
  if (given.bloomFilterType != absl::AsciiStrToUpper(given.bloomFilterType)) {
    throw Error(Code::kInvalidArgument, "the bloom filter type of family {} is {}; it must be in upper case",
                Quoted(family.name), Quoted(given.bloomFilterType));
  }
  family.attributes = {{"COMPRESSION", given.compression}, {"BLOOMFILTER", given.bloomFilterType}};
  family.SetNumber("VERSIONS", given.maxVersions);
  // Old clients send -1 for "forever".
  family.SetNumber("TTL", given.timeToLive > 0 ? given.timeToLive : kForever);
  family.SetFlag("IN_MEMORY", given.inMemory);
  family.SetFlag("BLOCKCACHE", given.blockCacheEnabled);
  return family;
}

hbase1::ColumnDescriptor DescriptorOf(const FamilySchema& family) {
  hbase1::ColumnDescriptor descriptor;
  descriptor.name = family.name + ':';
  descriptor.maxVersions = family.Number("VERSIONS");
  descriptor.compression = family.Text("COMPRESSION");
  descriptor.inMemory = family.Flag("IN_MEMORY");
  descriptor.bloomFilterType = family.Text("BLOOMFILTER");
  descriptor.blockCacheEnabled = family.Flag("BLOCKCACHE");
  descriptor.timeToLive = family.Number("TTL");
  return descriptor;
}

hbase1::TRegionInfo RegionInfoOf(const Region& region, const net::Address& server) {
  hbase1::TRegionInfo info;
  info.startKey = region.start_key;
  info.endKey = region.end_key;
  info.id = region.id;
  info.name = region.name;
  info.version = 1;
  info.serverName = server.host;
  info.port = server.port;
  return info;
}

// A region's name, like a key of HBase's catalog, starts with its table and a comma.
TableName TableOfRegion(std::string_view name) { return TableName::Parse(name.substr(0, name.find(','))); }

Task<> CreateTable(const Call& call, hbase1::Hbase_createTable_args& arguments) {
  TableSchema schema{TableName::Parse(arguments.tableName)};
  for (const hbase1::ColumnDescriptor& family : arguments.columnFamilies) schema.families.push_back(FamilyOf(family));
  return call.services.schemas.CreateTable(std::move(schema));
}

Task<> DeleteTable(const Call& call, hbase1::Hbase_deleteTable_args& arguments) {
  const TableName table = TableName::Parse(arguments.tableName);
  co_await call.services.schemas.DropTable(table);
}

template <bool Enabled, typename Arguments>
Task<> SetEnabled(const Call& call, Arguments& arguments) {
  const TableName table = TableName::Parse(arguments.tableName);
  co_await call.services.schemas.SetEnabled(table, Enabled);
}

template <bool Major, typename Arguments>
Task<> Compact(const Call& call, Arguments& arguments) {
  const TableName table = TableOfRegion(arguments.tableNameOrRegionName);
  co_await call.services.schemas.Compact(table, Major);
}

Task<> IsTableEnabled(const Call& call, hbase1::Hbase_isTableEnabled_args& arguments) {
  const TableName table = TableName::Parse(arguments.tableName);
  const TableInfo info = co_await call.services.schemas.DescribeTable(table);
  ReturnBool(call, info.enabled);
}

Task<> GetTableNames(const Call& call, hbase1::Hbase_getTableNames_args& /*arguments*/) {
  const std::vector<TableInfo> tables = co_await call.services.schemas.ListTables();
  std::vector<std::string> names;
  names.reserve(tables.size());
  for (const TableInfo& table : tables) names.push_back(table.schema.name.text());
  call.Return<hbase1::Hbase_getTableNames_result>(std::move(names));
}

Task<> GetTableStates(const Call& call, hbase1::Hbase_getTableNamesWithIsTableEnabled_args& /*arguments*/) {
  const std::vector<TableInfo> tables = co_await call.services.schemas.ListTables();
  std::map<std::string, bool> states;
  for (const TableInfo& table : tables) states[table.schema.name.text()] = table.enabled;
  call.Return<hbase1::Hbase_getTableNamesWithIsTableEnabled_result>(std::move(states));
}

Task<> GetColumnDescriptors(const Call& call, hbase1::Hbase_getColumnDescriptors_args& arguments) {
  const TableName table = TableName::Parse(arguments.tableName);
  const TableInfo info = co_await call.services.schemas.DescribeTable(table);
  std::map<std::string, hbase1::ColumnDescriptor> descriptors;
  for (const FamilySchema& family : info.schema.families) descriptors[family.name + ':'] = DescriptorOf(family);
  call.Return<hbase1::Hbase_getColumnDescriptors_result>(std::move(descriptors));
}

Task<> GetTableRegions(const Call& call, hbase1::Hbase_getTableRegions_args& arguments) {
  const TableName table = TableName::Parse(arguments.tableName);
  const std::vector<Region> regions = co_await call.services.schemas.ListRegionsOrNone(table);
  std::vector<hbase1::TRegionInfo> infos;
  infos.reserve(regions.size());
  for (const Region& region : regions) infos.push_back(RegionInfoOf(region, call.connection.local_address()));
  call.Return<hbase1::Hbase_getTableRegions_result>(std::move(infos));
}

Task<> GetRegionInfo(const Call& call, hbase1::Hbase_getRegionInfo_args& arguments) {
  const std::string_view key = arguments.row;
  const size_t first_comma = key.find(',');
  if (first_comma == key.rfind(',')) {
    throw Error(Code::kInvalidArgument, "{} is not of the form table,row,99999999999999", Quoted(key));
  }
  const TableName table = TableOfRegion(key);
  const std::string_view row = key.substr(first_comma + 1, key.rfind(',') - first_comma - 1);
  const Region region = co_await call.services.schemas.RegionOf(table, row);
  call.Return<hbase1::Hbase_getRegionInfo_result>(RegionInfoOf(region, call.connection.local_address()));
}

// getClusterId and getThriftServerType are the same in both services, and are listed under Thrift 2.
constexpr std::array kMethods = {
    CELLAR_THRIFT1_METHOD(createTable, CreateTable),
    CELLAR_THRIFT1_METHOD(deleteTable, DeleteTable),
    CELLAR_THRIFT1_METHOD(enableTable, SetEnabled<true>),
    CELLAR_THRIFT1_METHOD(disableTable, SetEnabled<false>),
    CELLAR_THRIFT1_METHOD(isTableEnabled, IsTableEnabled),
    CELLAR_THRIFT1_METHOD(compact, Compact<false>),
    CELLAR_THRIFT1_METHOD(majorCompact, Compact<true>),
    CELLAR_THRIFT1_METHOD(getTableNames, GetTableNames),
    CELLAR_THRIFT1_METHOD(getTableNamesWithIsTableEnabled, GetTableStates),
    CELLAR_THRIFT1_METHOD(getColumnDescriptors, GetColumnDescriptors),
    CELLAR_THRIFT1_METHOD(getTableRegions, GetTableRegions),
    CELLAR_THRIFT1_METHOD(getRegionInfo, GetRegionInfo),
};

}  // namespace

std::span<const Method> Thrift1SchemaMethods() { return kMethods; }

}  // namespace cellar::thrift
