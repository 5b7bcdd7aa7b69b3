#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// The fields of exported CSV and TSV. One that a spreadsheet might run, or that is empty or no text, is marked: it
// starts with an apostrophe, and has the escapes of text.h.
namespace cellar::rows {

// Heads the keys of an export, and so says that its fields may be marked. No column has this name.
constexpr std::string_view kExportedKeyHeading = ":row";

// As in a spreadsheet, with the key.
constexpr size_t kSheetColumnsMax = 16'384;

// Marked and quoted as need be.
void AppendField(std::string& out, std::string_view bytes, char delimiter);
// The same, but a negative number stays one.
void AppendValue(std::string& out, std::string_view bytes, char delimiter);
// From a field without its quotes. Throws std::invalid_argument.
std::string Unmarked(std::string field);

}  // namespace cellar::rows
