// The replies about tables and namespaces.

#include <array>

#include "base/scalars.h"
#include "protocol/rest/document_writer.h"
#include "protocol/rest/replies.h"
#include "rest.pb.h"

namespace cellar::rest {
namespace {

using Pairs = google::protobuf::RepeatedPtrField<pb::Pair>;

// HBase lists these even where they have their defaults.
constexpr std::array kListedSettings = {
    "VERSIONS",  "MIN_VERSIONS", "TTL",       "KEEP_DELETED_CELLS",  "COMPRESSION",      "BLOOMFILTER",
    "BLOCKSIZE", "BLOCKCACHE",   "IN_MEMORY", "DATA_BLOCK_ENCODING", "REPLICATION_SCOPE"};

void AddDefaults(TableSchema& schema) {
  schema.attributes.try_emplace("IS_META", "false");
  for (FamilySchema& family : schema.families) {
    for (const char* setting : kListedSettings) family.attributes.try_emplace(setting, family.Text(setting));
    family.attributes.try_emplace("INDEX_BLOCK_ENCODING", "NONE");
  }
}

void AddPairs(const Attributes& attributes, Pairs& pairs) {
  for (const auto& [name, value] : attributes) {
    pb::Pair& pair = *pairs.Add();
    pair.set_name(name);
    pair.set_value(value);
  }
}

// Writes the text or the protobuf form of a list of names. False for the other formats.
bool WriteBareNames(Reply reply, std::span<const std::string> names) {
  if (reply.format == Format::kText) {
    for (const std::string& name : names) reply.out.Append(PlainText(name) + '\n');
  } else if (reply.format == Format::kProtobuf) {
    pb::Names message;
    for (const std::string& name : names) message.add_names(name);
    reply.out.Append(message.SerializeAsString());
  }
  return reply.format == Format::kText || reply.format == Format::kProtobuf;
}

std::string SchemaAsText(const TableSchema& schema) {
  const auto listed = [](const Attributes& attributes) {
    std::string text;
    for (const auto& [name, value] : attributes) text += fmt::format(", {} => '{}'", PlainText(name), PlainText(value));
    return text;
  };
  std::string families;
  for (const FamilySchema& family : schema.families) {
    families += fmt::format("{}{{ NAME => '{}'{} }}", families.empty() ? "" : ", ", PlainText(family.name),
                            listed(family.attributes));
  }
  return fmt::format("{{ NAME=> '{}'{}, COLUMNS => [ {} ] }}", PlainText(schema.name.text()), listed(schema.attributes),
                     families);
}

std::string SchemaAsProtobuf(const TableSchema& schema) {
  pb::Table table;
  table.set_name(schema.name.text());
  AddPairs(schema.attributes, *table.mutable_attributes());
  if (schema.read_only()) table.set_read_only(true);
  for (const FamilySchema& family : schema.families) {
    pb::Family& message = *table.add_families();
    message.set_name(family.name);
    AddPairs(family.attributes, *message.mutable_attributes());
    message.set_ttl(family.Number("TTL"));
    message.set_max_versions(family.Number("VERSIONS"));
    message.set_compression(family.Text("COMPRESSION"));
  }
  return table.SerializeAsString();
}

void WriteNameAndAttributes(DocumentWriter& document, std::string_view name, const Attributes& attributes) {
  document.Field("name", name);
  for (const auto& [key, value] : attributes) {
    // Other interfaces can set attributes with the names that the document itself needs.
    if (key != "name" && key != "ColumnSchema") document.Field(key, value);
  }
}

}  // namespace

void WriteTableList(Reply reply, std::span<const std::string> names) {
  if (WriteBareNames(reply, names)) return;
  const auto document = DocumentWriter::Make(reply.format, reply.out);
  document->BeginObject("TableList");
  document->BeginList("table", false);
  for (const std::string& name : names) {
    document->BeginObject("table");
    document->Field("name", name);
    document->EndObject();
  }
  document->EndList();
  document->EndObject();
}

void WriteSchema(Reply reply, TableSchema schema) {
  AddDefaults(schema);
  if (reply.format == Format::kText) {
    reply.out.Append(SchemaAsText(schema));
  } else if (reply.format == Format::kProtobuf) {
    reply.out.Append(SchemaAsProtobuf(schema));
  } else {
    const auto document = DocumentWriter::Make(reply.format, reply.out);
    document->BeginObject("TableSchema");
    WriteNameAndAttributes(*document, schema.name.text(), schema.attributes);
    document->BeginList("ColumnSchema", false);
    for (const FamilySchema& family : schema.families) {
      document->BeginObject("ColumnSchema");
      WriteNameAndAttributes(*document, family.name, family.attributes);
      document->EndObject();
    }
    document->EndList();
    document->EndObject();
  }
}

void WriteRegions(Reply reply, const TableName& table, std::span<const Region> regions, std::string_view address) {
  if (reply.format == Format::kText) {
    for (const Region& region : regions) {
      reply.out.Append(fmt::format("{} [\n  id={}\n  startKey='{}'\n  endKey='{}'\n  location='{}'\n]\n",
                                   PlainText(region.name), region.id, PlainText(region.start_key),
                                   PlainText(region.end_key), address));
    }
  } else if (reply.format == Format::kProtobuf) {
    pb::Regions list;
    list.set_table(table.text());
    for (const Region& region : regions) {
      pb::Regions::Region& message = *list.add_regions();
      message.set_name(PlainText(region.name));
      message.set_start_key(region.start_key);
      message.set_end_key(region.end_key);
      message.set_id(region.id);
      message.set_location(std::string(address));
    }
    reply.out.Append(list.SerializeAsString());
  } else {
    const auto document = DocumentWriter::Make(reply.format, reply.out);
    document->BeginObject("TableInfo");
    document->Field("name", table.text());
    document->BeginList("Region", false);
    for (const Region& region : regions) {
      document->BeginObject("Region");
      document->Field("name", PlainText(region.name));
      document->Field("id", region.id);
      document->Field("startKey", Base64(region.start_key));
      document->Field("endKey", Base64(region.end_key));
      document->Field("location", address);
      document->EndObject();
    }
    document->EndList();
    document->EndObject();
  }
}

void WriteNamespaceList(Reply reply, std::span<const std::string> names) {
  if (WriteBareNames(reply, names)) return;
  const auto document = DocumentWriter::Make(reply.format, reply.out);
  document->BeginObject("Namespaces");
  document->BeginList("Namespace", false);
  for (const std::string& name : names) document->TextItem("Namespace", name);
  document->EndList();
  document->EndObject();
}

void WriteProperties(Reply reply, const Attributes& properties) {
  if (reply.format == Format::kText) {
    for (const auto& [key, value] : properties) {
      reply.out.Append(fmt::format("{} => '{}'\n", PlainText(key), PlainText(value)));
    }
  } else if (reply.format == Format::kProtobuf) {
    pb::Properties message;
    AddPairs(properties, *message.mutable_properties());
    reply.out.Append(message.SerializeAsString());
  } else {
    const auto document = DocumentWriter::Make(reply.format, reply.out);
    document->BeginObject("NamespaceProperties");
    document->Map("properties", properties);
    document->EndObject();
  }
}

}  // namespace cellar::rest
