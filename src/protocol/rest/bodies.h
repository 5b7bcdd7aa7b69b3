#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/read.h"
#include "model/schema.h"
#include "protocol/rest/format.h"

// What requests carry, whatever their format.
namespace cellar::rest {

struct Body {
  Format format = Format::kRaw;
  std::string_view bytes;
  size_t items_max = 0;
};

// A write's path supplies what these leave out.
struct GivenCell {
  std::optional<std::string> column;
  std::optional<Timestamp> timestamp;
  std::optional<std::string> value;
};

struct GivenRow {
  std::optional<std::string> key;
  std::vector<GivenCell> cells;
};

struct GivenScanner {
  // Unlike any other read, it has every version by default.
  GivenScanner() { selection.max_versions = kUnlimited; }

  std::string start_row;
  std::string end_row;
  bool reversed = false;
  Selection selection;
  std::string filter;
  // Cells in a reply, and rows in all. Zero and less mean no limit.
  int64_t batch = 0;
  int64_t limit = 0;
};

// These read JSON, XML or protobuf. They throw kInvalidArgument, or 413 for too many items.
std::vector<GivenRow> ParseCellSet(const Body& body);
GivenScanner ParseScanner(const Body& body);
TableSchema ParseTableSchema(const Body& body, const TableName& name);
Attributes ParseProperties(const Body& body);

}  // namespace cellar::rest
