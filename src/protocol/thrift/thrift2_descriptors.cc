#include "protocol/thrift/thrift2_descriptors.h"

#include "base/error.h"

namespace cellar::thrift {
namespace {

using Descriptor = hbase2::TColumnFamilyDescriptor;
// Generated for each enum. The names are the ones that HBase uses in attributes.
using EnumNames = std::map<int, const char*>;

// An unknown value comes out as its number, for Normalize() to refuse.
std::string EnumName(const EnumNames& names, int value) {
  const auto entry = names.find(value);
  return entry == names.end() ? std::to_string(value) : entry->second;
}

template <typename Enum>
Enum EnumNamed(const EnumNames& names, std::string_view name) {
  for (const auto& [value, own_name] : names) {
    if (own_name == name) return static_cast<Enum>(value);
  }
  throw Error(Code::kInternal, "Thrift 2 has no value for {}", name);
}

// Calls `visit(setting, field, is_set, set_field[, enum names])` for each field that stands for a setting.
template <typename Visitor>
void VisitSettings(const Descriptor& given, Visitor visit) {
#define CELLAR_FIELD(name) given.name, given.__isset.name, &Descriptor::__set_##name
  visit("BLOCKSIZE", CELLAR_FIELD(blockSize));
  visit("BLOOMFILTER", CELLAR_FIELD(bloomnFilterType), hbase2::_TBloomFilterType_VALUES_TO_NAMES);
  visit("COMPRESSION", CELLAR_FIELD(compressionType), hbase2::_TCompressionAlgorithm_VALUES_TO_NAMES);
  visit("DFS_REPLICATION", CELLAR_FIELD(dfsReplication));
  visit("DATA_BLOCK_ENCODING", CELLAR_FIELD(dataBlockEncoding), hbase2::_TDataBlockEncoding_VALUES_TO_NAMES);
  visit("KEEP_DELETED_CELLS", CELLAR_FIELD(keepDeletedCells), hbase2::_TKeepDeletedCells_VALUES_TO_NAMES);
  visit("VERSIONS", CELLAR_FIELD(maxVersions));
  visit("MIN_VERSIONS", CELLAR_FIELD(minVersions));
  visit("REPLICATION_SCOPE", CELLAR_FIELD(scope));
  visit("TTL", CELLAR_FIELD(timeToLive));
  visit("BLOCKCACHE", CELLAR_FIELD(blockCacheEnabled));
  visit("CACHE_BLOOMS_ON_WRITE", CELLAR_FIELD(cacheBloomsOnWrite));
  visit("CACHE_DATA_ON_WRITE", CELLAR_FIELD(cacheDataOnWrite));
  visit("CACHE_INDEX_ON_WRITE", CELLAR_FIELD(cacheIndexesOnWrite));
  visit("COMPRESS_TAGS", CELLAR_FIELD(compressTags));
  visit("EVICT_BLOCKS_ON_CLOSE", CELLAR_FIELD(evictBlocksOnClose));
  visit("IN_MEMORY", CELLAR_FIELD(inMemory));
#undef CELLAR_FIELD
}

Descriptor DescriptorOf(const FamilySchema& family) {
  Descriptor descriptor;
  descriptor.name = family.name;
  descriptor.__set_attributes(family.attributes);
  if (!family.configuration.empty()) descriptor.__set_configuration(family.configuration);
  VisitSettings(descriptor, [&]<typename Value>(const char* setting, Value, bool, auto set, const auto&... names) {
    if constexpr (std::is_enum_v<Value>) {
      (descriptor.*set)(EnumNamed<Value>(names..., family.Text(setting)));
    } else if constexpr (std::is_same_v<Value, bool>) {
      (descriptor.*set)(family.Flag(setting));
    } else {
      (descriptor.*set)(static_cast<Value>(family.Number(setting)));
    }
  });
  return descriptor;
}

}  // namespace

TableName NameOf(const hbase2::TTableName& given) { return {given.ns, given.qualifier}; }

FamilySchema SchemaOf(const Descriptor& given) {
  FamilySchema family{given.name, given.attributes, given.configuration};
  VisitSettings(given, [&]<typename Value>(const char* setting, Value value, bool is_set, auto, const auto&... names) {
    if (!is_set) return;
    if constexpr (std::is_enum_v<Value>) {
      family.attributes[setting] = EnumName(names..., value);
    } else if constexpr (std::is_same_v<Value, bool>) {
      family.SetFlag(setting, value);
    } else {
      family.SetNumber(setting, value);
    }
  });
  return family;
}

TableSchema SchemaOf(const hbase2::TTableDescriptor& given) {
  TableSchema schema{NameOf(given.tableName), {}, given.attributes};
  for (const Descriptor& family : given.columns) schema.families.push_back(SchemaOf(family));
  if (given.__isset.durability) {
    schema.attributes["DURABILITY"] = EnumName(hbase2::_TDurability_VALUES_TO_NAMES, given.durability);
  }
  return schema;
}

NamespaceSchema SchemaOf(const hbase2::TNamespaceDescriptor& given) { return {given.name, given.configuration}; }

hbase2::TTableName DescriptorOf(const TableName& name) {
  hbase2::TTableName descriptor;
  descriptor.__set_ns(std::string(name.name_space()));
  descriptor.qualifier = name.qualifier();
  return descriptor;
}

hbase2::TTableDescriptor DescriptorOf(const TableSchema& schema) {
  hbase2::TTableDescriptor descriptor;
  descriptor.tableName = DescriptorOf(schema.name);
  descriptor.__isset.columns = true;
  for (const FamilySchema& family : schema.families) descriptor.columns.push_back(DescriptorOf(family));
  descriptor.__set_attributes(schema.attributes);
  descriptor.__set_durability(
      EnumNamed<hbase2::TDurability::type>(hbase2::_TDurability_VALUES_TO_NAMES, schema.durability_name()));
  return descriptor;
}

hbase2::TNamespaceDescriptor DescriptorOf(const NamespaceSchema& schema) {
  hbase2::TNamespaceDescriptor descriptor;
  descriptor.name = schema.name;
  if (!schema.configuration.empty()) descriptor.__set_configuration(schema.configuration);
  return descriptor;
}

}  // namespace cellar::thrift
