#include "protocol/rest/protobuf_bodies.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include "net/http_body.h"
#include "protocol/rest/row_path.h"
#include "rest.pb.h"

namespace cellar::rest::protobuf {
namespace {

// Counts the fields of a message, and of those in it down to `levels` in all. What does not parse counts no further.
size_t CountFields(std::string_view message, int levels) {
  using Wire = google::protobuf::internal::WireFormatLite;
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(message.data()),
                                            static_cast<int>(message.size()));
  size_t fields = 0;
  for (uint32_t tag = in.ReadTag(); tag != 0; tag = in.ReadTag(), ++fields) {
    if (levels > 1 && Wire::GetTagWireType(tag) == Wire::WIRETYPE_LENGTH_DELIMITED) {
      int size = 0;
      if (!in.ReadVarintSizeAsInt(&size)) break;
      fields += CountFields(message.substr(in.CurrentPosition(), size), levels - 1);
      if (!in.Skip(size)) break;
    } else if (!Wire::SkipField(&in, tag)) {
      break;
    }
  }
  return fields;
}

// Two bytes can stand for a whole object, so the items are counted before any is made.
template <typename Message>
Message Parse(const Body& body, std::string_view name, int levels_of_lists) {
  if (body.bytes.size() / 2 > body.items_max)
    net::CheckItemCount(CountFields(body.bytes, levels_of_lists), body.items_max);
  Message message;
  if (!message.ParseFromArray(body.bytes.data(), static_cast<int>(body.bytes.size()))) {
    throw Error(Code::kInvalidArgument, "the body is not a protobuf {} message", name);
  }
  return message;
}

Attributes AttributesOf(const google::protobuf::RepeatedPtrField<pb::Pair>& pairs) {
  Attributes attributes;
  for (const pb::Pair& pair : pairs) attributes[pair.name()] = pair.value();
  return attributes;
}

FamilySchema FamilyOf(const pb::Family& given) {
  FamilySchema family{given.name(), AttributesOf(given.attributes())};
  if (given.has_ttl()) family.SetNumber("TTL", given.ttl());
  if (given.has_max_versions()) family.SetNumber("VERSIONS", given.max_versions());
  if (given.has_compression()) family.attributes["COMPRESSION"] = given.compression();
  return family;
}

}  // namespace

std::vector<GivenRow> ParseCellSet(const Body& body) {
  auto cell_set = Parse<pb::CellSet>(body, "CellSet", 2);
  std::vector<GivenRow> rows;
  rows.reserve(cell_set.rows_size());
  for (pb::Row& given_row : *cell_set.mutable_rows()) {
    GivenRow& row = rows.emplace_back();
    if (given_row.has_key()) row.key = std::move(*given_row.mutable_key());
    row.cells.reserve(given_row.cells_size());
    for (pb::Cell& given : *given_row.mutable_cells()) {
      GivenCell& cell = row.cells.emplace_back();
      if (given.has_column()) cell.column = std::move(*given.mutable_column());
      if (given.has_timestamp()) cell.timestamp = given.timestamp();
      cell.value = std::move(*given.mutable_value());
    }
  }
  return rows;
}

GivenScanner ParseScanner(const Body& body) {
  const auto given = Parse<pb::Scanner>(body, "Scanner", 1);
  GivenScanner scanner;
  scanner.start_row = given.start_row();
  scanner.end_row = given.end_row();
  scanner.filter = given.filter();
  scanner.batch = given.batch();
  Selection& selection = scanner.selection;
  for (const std::string& column : given.columns()) AddColumn(selection.columns, column);
  selection.time_range.min = given.start_time();
  if (given.has_end_time()) selection.time_range.max = given.end_time();
  if (given.has_max_versions()) selection.max_versions = given.max_versions();
  if (given.has_cache_blocks()) selection.cache_blocks = given.cache_blocks();
  return scanner;
}

TableSchema ParseTableSchema(const Body& body, const TableName& name) {
  const auto given = Parse<pb::Table>(body, "TableSchema", 2);
  TableSchema schema{name, {}, AttributesOf(given.attributes())};
  for (const pb::Family& family : given.families()) schema.families.push_back(FamilyOf(family));
  if (given.has_read_only()) schema.attributes["READONLY"] = given.read_only() ? "true" : "false";
  return schema;
}

Attributes ParseProperties(const Body& body) {
  return AttributesOf(Parse<pb::Properties>(body, "NamespaceProperties", 1).properties());
}

}  // namespace cellar::rest::protobuf
