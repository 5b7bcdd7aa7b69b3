#pragma once

#include <cellar/client.h>

#include "cli/exit.h"
#include "cli/rows/commands.h"

// From a command's arguments to what the client takes. What is malformed throws std::invalid_argument.
namespace cellar::rows {

Client Connect(const Arguments& arguments);
// With its namespace, if that is missing.
void CreateTable(const Client& client, const std::string& table, const std::vector<Family>& families);

// From FAMILY:QUALIFIER, without escapes.
Column ColumnOf(std::string_view name);
std::string NameOf(const Column& column);
ScanOptions ScanOf(const Arguments& arguments);
// The same scan with a further filter after its own.
ScanOptions Filtered(ScanOptions scan, const std::string& filter);
// As given, or else by the file's name.
Format FormatOf(const Arguments& arguments);

Exit ExitOf(const client::Error& error);

}  // namespace cellar::rows
