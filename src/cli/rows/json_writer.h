#pragma once

#include <cellar/client.h>

#include "cli/rows/commands.h"

// The lines of JSON that commands print. json_reader.h reads them back.
namespace cellar::rows {

// Text as a string, and anything else as {"base64": ...}.
void AppendJsonBytes(std::string& out, std::string_view bytes);

// These end the line.
void AppendJsonRow(std::string& out, const Row& row, View view);
void AppendJsonTable(std::string& out, const std::string& name, const TableDescription& table);

// The last line of an export, without which it was cut short.
constexpr std::string_view kEndOfExport = "{\"end\":true}\n";

}  // namespace cellar::rows
