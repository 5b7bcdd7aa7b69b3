#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/spool.h"
#include "model/schema.h"
#include "protocol/rest/format.h"

// The replies other than cell sets, in each of their formats.
namespace cellar::rest {

struct Reply {
  Format format;
  Spool& out;
};

void WriteVersion(Reply reply);
void WriteClusterVersion(Reply reply);
// The cluster is the one server at `address`.
void WriteClusterStatus(Reply reply, std::string_view address, std::span<const std::string> region_names);

void WriteTableList(Reply reply, std::span<const std::string> names);
void WriteSchema(Reply reply, TableSchema schema);
void WriteRegions(Reply reply, const TableName& table, std::span<const Region> regions, std::string_view address);

void WriteNamespaceList(Reply reply, std::span<const std::string> names);
void WriteProperties(Reply reply, const Attributes& properties);

}  // namespace cellar::rest
