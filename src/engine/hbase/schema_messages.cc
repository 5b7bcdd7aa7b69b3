#include "engine/hbase/schema_messages.h"

#include <algorithm>

#include "base/error.h"
#include "engine/hbase/token_family.h"

namespace cellar::hbase {
namespace {

using Pairs = google::protobuf::RepeatedPtrField<pb::Pair>;

Attributes AttributesOf(const Pairs& pairs) {
  Attributes attributes;
  for (const pb::Pair& pair : pairs) attributes[pair.name()] = pair.value();
  return attributes;
}

void WritePairs(const Attributes& attributes, Pairs& pairs) {
  pairs.Clear();
  for (const auto& [name, value] : attributes) {
    pb::Pair& pair = *pairs.Add();
    pair.set_name(name);
    pair.set_value(value);
  }
}

void WriteFamily(const FamilySchema& family, pb::FamilySchema& message) {
  message.set_name(family.name);
  WritePairs(family.attributes, *message.mutable_attributes());
  WritePairs(family.configuration, *message.mutable_configuration());
}

bool IsTokenFamily(const pb::FamilySchema& family) { return family.name() == kTokenFamily; }

}  // namespace

pb::TableName MessageOf(const TableName& name) {
  pb::TableName message;
  message.set_name_space(std::string(name.name_space()));
  message.set_qualifier(std::string(name.qualifier()));
  return message;
}

TableSchema SchemaOf(const pb::TableSchema& message) {
  const pb::TableName& name = message.name();
  const bool is_bare = name.name_space() == kDefaultNamespace;
  TableSchema schema{TableName::Trusted(is_bare ? name.qualifier() : name.name_space() + ':' + name.qualifier())};
  schema.attributes = AttributesOf(message.attributes());
  for (const pb::FamilySchema& family : message.families()) {
    if (IsTokenFamily(family)) continue;
    schema.families.push_back({family.name(), AttributesOf(family.attributes()), AttributesOf(family.configuration())});
  }
  RespellSettings(schema);
  return schema;
}

void WriteSchema(const TableSchema& schema, pb::TableSchema& message) {
  *message.mutable_name() = MessageOf(schema.name);
  WritePairs(schema.attributes, *message.mutable_attributes());
  auto& families = *message.mutable_families();
  families.erase(std::remove_if(families.begin(), families.end(), std::not_fn(IsTokenFamily)), families.end());
  for (const FamilySchema& family : schema.families) {
    if (family.name == kTokenFamily) {
      throw Error(Code::kInvalidArgument, "the family name {} is reserved for retry tokens", Quoted(family.name));
    }
    WriteFamily(family, *families.Add());
  }
}

bool HasTokenFamily(const pb::TableSchema& message) { return std::ranges::any_of(message.families(), IsTokenFamily); }

void AddTokenFamily(pb::TableSchema& message) {
  // Most tokens that are looked up are new, and a busy row has very many.
  const FamilySchema family{std::string(kTokenFamily), {{"VERSIONS", "1"}, {"BLOOMFILTER", "ROWCOL"}}};
  WriteFamily(family, *message.add_families());
}

NamespaceSchema SchemaOf(const pb::Namespace& message) {
  return {message.name(), AttributesOf(message.configuration())};
}

pb::Namespace MessageOf(const NamespaceSchema& schema) {
  pb::Namespace message;
  message.set_name(schema.name);
  WritePairs(schema.configuration, *message.mutable_configuration());
  return message;
}

}  // namespace cellar::hbase
