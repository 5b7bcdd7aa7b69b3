#pragma once

#include "cellar/reads.h"
#include "wire_types.h"

namespace cellar::internal {

constexpr size_t kMaxRowBytes = 32'767;

wire::TColumn ColumnMessage(const Column& column);
wire::TColumn FamilyMessage(const std::string& family);

wire::TGet GetMessage(const std::string& row, const GetOptions& options);
// Without its bounds and limit, which change as a scan goes on.
wire::TScan ScanMessage(const ScanOptions& options);

Cell CellOf(wire::TColumnValue&& message);
Row RowOf(std::string key, wire::TResult&& result);

}  // namespace cellar::internal
