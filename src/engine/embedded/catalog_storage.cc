#include "engine/embedded/catalog_storage.h"

#include "base/bytes.h"
#include "base/error.h"
#include "catalog.pb.h"
#include "engine/embedded/page_source.h"

namespace cellar::embedded {
namespace {

constexpr const char* kCatalogPrefix = "c";
constexpr const char* kTablePrefix = "cT";
constexpr const char* kNamespacePrefix = "cN";
constexpr const char* kStoreKey = "cS";

using StoredAttributes = google::protobuf::RepeatedPtrField<stored::Attribute>;

void Encode(const Attributes& attributes, StoredAttributes* out) {
  for (const auto& [name, value] : attributes) {
    stored::Attribute* attribute = out->Add();
    attribute->set_name(name);
    attribute->set_value(value);
  }
}

Attributes Decode(const StoredAttributes& stored) {
  Attributes attributes;
  for (const stored::Attribute& attribute : stored) attributes[attribute.name()] = attribute.value();
  return attributes;
}

std::string Encode(const std::shared_ptr<const Table>& table) {
  stored::Table record;
  for (const FamilySchema& schema : table->schema.families) {
    stored::Family* family = record.add_families();
    family->set_name(schema.name);
    family->set_id(table->FamilyNamed(schema.name).id);
    Encode(schema.attributes, family->mutable_attributes());
    Encode(schema.configuration, family->mutable_configuration());
  }
  Encode(table->schema.attributes, record.mutable_attributes());
  record.set_enabled(table->enabled);
  record.set_cell_space(table->cell_space);
  record.set_marker_space(table->marker_space);
  record.set_next_family_id(table->next_family_id);
  for (const std::string& key : table->split_keys) record.add_split_keys(key);
  record.set_created_at(table->created_at);
  return record.SerializeAsString();
}

std::string Encode(const Attributes& namespace_configuration) {
  stored::Namespace record;
  Encode(namespace_configuration, record.mutable_configuration());
  return record.SerializeAsString();
}

std::shared_ptr<const Table> Decode(const TableName& name, const stored::Table& record) {
  const auto table = std::make_shared<Table>(name);
  TableSchema schema{name, {}, Decode(record.attributes())};
  for (const stored::Family& family : record.families()) {
    schema.families.push_back({family.name(), Decode(family.attributes()), Decode(family.configuration())});
    table->families.push_back({family.name(), family.id(), {}});
  }
  table->SetSchema(std::move(schema));
  table->enabled = record.enabled();
  table->cell_space = record.cell_space();
  table->marker_space = record.marker_space();
  table->next_family_id = record.next_family_id();
  table->split_keys.assign(record.split_keys().begin(), record.split_keys().end());
  table->created_at = record.created_at();
  return table;
}

template <typename Record>
Record Parse(const rocksdb::Iterator& entry) {
  Record record;
  if (!record.ParseFromString(entry.value().ToString())) {
    throw Error(Code::kCorruption, "catalog record {} is damaged", Quoted(entry.key().ToStringView()));
  }
  return record;
}

template <typename Records>
void AddChanges(const char* prefix, const Records& before, const Records& after, rocksdb::WriteBatch& batch) {
  for (const auto& [name, record] : before) {
    if (!after.contains(name)) Check(batch.Delete(prefix + name));
  }
  for (const auto& [name, record] : after) {
    const auto old = before.find(name);
    if (old == before.end() || old->second != record) Check(batch.Put(prefix + name, Encode(record)));
  }
}

}  // namespace

Catalog LoadCatalog(rocksdb::DB& db) {
  const std::string end = PrefixEnd(kCatalogPrefix);
  const rocksdb::Slice end_slice(end);
  rocksdb::ReadOptions options;
  options.ignore_range_deletions = true;  // See PageSource.
  options.iterate_upper_bound = &end_slice;
  const std::unique_ptr<rocksdb::Iterator> entry(db.NewIterator(options));
  Catalog catalog;
  for (entry->Seek(kCatalogPrefix); entry->Valid(); entry->Next()) {
    const std::string name = entry->key().ToString().substr(2);
    if (entry->key().starts_with(kTablePrefix)) {
      catalog.tables[name] = Decode(TableName::Trusted(name), Parse<stored::Table>(*entry));
    } else if (entry->key().starts_with(kNamespacePrefix)) {
      catalog.namespaces[name] = Decode(Parse<stored::Namespace>(*entry).configuration());
    } else if (entry->key() == kStoreKey) {
      const auto record = Parse<stored::Store>(*entry);
      catalog.cluster_id = record.cluster_id();
      catalog.next_space = record.next_space();
      catalog.dropped_spaces.insert(record.dropped_spaces().begin(), record.dropped_spaces().end());
    }
  }
  Check(entry->status());
  return catalog;
}

rocksdb::WriteBatch CatalogChanges(const Catalog& before, const Catalog& after) {
  rocksdb::WriteBatch batch;
  AddChanges(kTablePrefix, before.tables, after.tables, batch);
  AddChanges(kNamespacePrefix, before.namespaces, after.namespaces, batch);
  stored::Store record;
  record.set_cluster_id(after.cluster_id);
  record.set_next_space(after.next_space);
  for (const SpaceId space : after.dropped_spaces) record.add_dropped_spaces(space);
  Check(batch.Put(kStoreKey, record.SerializeAsString()));
  return batch;
}

}  // namespace cellar::embedded
