#include "protocol/rest/bodies.h"

#include "base/scalars.h"
#include "protocol/rest/element.h"
#include "protocol/rest/protobuf_bodies.h"
#include "protocol/rest/row_path.h"

namespace cellar::rest {
namespace {

void ForEachMemberOfRoot(const Body& body, std::string_view root_name, std::string_view list_name,
                         Element::Visitor visit) {
  const auto visit_members = [&](const Element& root) { root.ForEachMember(list_name, visit); };
  if (body.format == Format::kXml) {
    ReadXml(body.bytes, root_name, visit_members);
  } else {
    ReadJson(body.bytes, visit_members);
  }
}

int64_t NumberOf(const Element& element) { return ParseNumber(element.name(), element.text()); }
bool FlagOf(const Element& element) { return ParseFlag(element.name(), element.text()); }

GivenCell CellOf(const Element& element) {
  GivenCell cell;
  element.ForEachMember({}, [&cell](const Element& member) {
    const std::string_view name = member.name();
    if (name == "column") {
      cell.column = member.bytes();
    } else if (name == "timestamp") {
      cell.timestamp = NumberOf(member);
    } else if (name == "$") {
      cell.value = member.bytes();
    } else {
      member.RefuseAsUnknown("column, timestamp or $");
    }
  });
  if (element.has_text()) cell.value = element.bytes();
  return cell;
}

GivenRow RowOf(const Element& element) {
  GivenRow row;
  element.ForEachMember("Cell", [&row](const Element& member) {
    if (member.name() == "key") {
      row.key = member.bytes();
    } else if (member.name() == "Cell") {
      row.cells.push_back(CellOf(member));
    } else {
      member.RefuseAsUnknown("key or Cell");
    }
  });
  return row;
}

void ReadScannerMember(const Element& member, GivenScanner& scanner) {
  const std::string_view name = member.name();
  if (name == "startRow") {
    scanner.start_row = member.bytes();
  } else if (name == "endRow") {
    scanner.end_row = member.bytes();
  } else if (name == "reversed") {
    scanner.reversed = FlagOf(member);
  } else if (name == "column") {
    AddColumn(scanner.selection.columns, member.bytes());
  } else if (name == "startTime") {
    scanner.selection.time_range.min = NumberOf(member);
  } else if (name == "endTime") {
    scanner.selection.time_range.max = NumberOf(member);
  } else if (name == "maxVersions") {
    scanner.selection.max_versions = NumberOf(member);
  } else if (name == "cacheBlocks") {
    scanner.selection.cache_blocks = FlagOf(member);
  } else if (name == "filter") {
    scanner.filter = member.text();
  } else if (name == "batch") {
    scanner.batch = NumberOf(member);
  } else if (name == "limit") {
    scanner.limit = NumberOf(member);
  } else if (name != "caching" && name != "labels") {
    member.RefuseAsUnknown(
        "startRow, endRow, reversed, column, startTime, endTime, maxVersions, cacheBlocks, filter, batch or limit");
  }
}

FamilySchema FamilyOf(const Element& element) {
  FamilySchema family;
  element.ForEachMember({}, [&family](const Element& member) {
    (member.name() == "name" ? family.name : family.attributes[std::string(member.name())]) = member.text();
  });
  return family;
}

// JSON has {"k": "v"}, and XML <entry><key>k</key><value>v</value></entry>.
void ReadProperty(const Element& property, Attributes& properties) {
  std::string key;
  std::string value;
  if (property.has_text() || property.name() != "entry") {
    key = property.name();
    value = property.text();
  } else {
    property.ForEachMember({}, [&](const Element& member) {
      if (member.name() == "key") {
        key = member.text();
      } else if (member.name() == "value") {
        value = member.text();
      } else {
        member.RefuseAsUnknown("key or value");
      }
    });
  }
  properties[key] = std::move(value);
}

}  // namespace

std::vector<GivenRow> ParseCellSet(const Body& body) {
  if (body.format == Format::kProtobuf) return protobuf::ParseCellSet(body);
  std::vector<GivenRow> rows;
  ForEachMemberOfRoot(body, "CellSet", "Row", [&rows](const Element& member) {
    if (member.name() == "Row") {
      rows.push_back(RowOf(member));
    } else {
      member.RefuseAsUnknown("Row");
    }
  });
  return rows;
}

GivenScanner ParseScanner(const Body& body) {
  if (body.format == Format::kProtobuf) return protobuf::ParseScanner(body);
  GivenScanner scanner;
  ForEachMemberOfRoot(body, "Scanner", "column",
                      [&scanner](const Element& member) { ReadScannerMember(member, scanner); });
  return scanner;
}

TableSchema ParseTableSchema(const Body& body, const TableName& name) {
  if (body.format == Format::kProtobuf) return protobuf::ParseTableSchema(body, name);
  TableSchema schema{name};
  ForEachMemberOfRoot(body, "TableSchema", "ColumnSchema", [&schema](const Element& member) {
    if (member.name() == "ColumnSchema") {
      schema.families.push_back(FamilyOf(member));
    } else if (member.name() != "name") {
      schema.attributes[std::string(member.name())] = member.text();
    }
  });
  return schema;
}

Attributes ParseProperties(const Body& body) {
  if (body.format == Format::kProtobuf) return protobuf::ParseProperties(body);
  Attributes properties;
  ForEachMemberOfRoot(body, "NamespaceProperties", {}, [&properties](const Element& member) {
    if (member.name() == "properties") {
      member.ForEachMember("entry", [&properties](const Element& property) { ReadProperty(property, properties); });
    } else {
      member.RefuseAsUnknown("properties");
    }
  });
  return properties;
}

}  // namespace cellar::rest
