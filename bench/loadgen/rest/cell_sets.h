// REST's bodies of rows, in each format. Every row has one cell.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "loadgen/options.h"
#include "loadgen/table/api.h"

namespace cellar::bench::rest {

inline constexpr std::string_view kColumn = "f:c0";

std::string_view MediaTypeOf(Format format);

inline bool IsBase64(Format format) { return format == Format::kJson || format == Format::kXml; }

// `key` and `value` are in base64 already if the format wants that. The key comes first.
std::string CellSet(Format format, std::string_view key, std::string_view value);

// Throws unless the response has just these rows. A raw one has a single value, and no key.
void CheckCellSet(Format format, std::string_view response, table::Rows rows, size_t value_bytes);

}  // namespace cellar::bench::rest
