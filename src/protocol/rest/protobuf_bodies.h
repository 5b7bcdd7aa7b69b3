#pragma once

#include "protocol/rest/bodies.h"

// The protobuf half of bodies.h.
namespace cellar::rest::protobuf {

std::vector<GivenRow> ParseCellSet(const Body& body);
GivenScanner ParseScanner(const Body& body);
TableSchema ParseTableSchema(const Body& body, const TableName& name);
Attributes ParseProperties(const Body& body);

}  // namespace cellar::rest::protobuf
