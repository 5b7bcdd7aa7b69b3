#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/remote.h"

// The commands that work on tables, through the C++ client. Its Error, Row and Cell share their names with the
// server's, so the other files of this folder use none of the server's.
namespace cellar::rows {

// How values are shown or given.
enum class View : uint8_t { kText, kHex, kInt64 };
enum class Format : uint8_t { kJsonLines, kCsv, kTsv };

// Each command reads those that it declares. Keys, columns and values still have their escapes.
struct Arguments {
  Remote server;
  std::string table;
  std::string row;
  std::vector<std::string> columns;  // Or families, or COLUMN=VALUE.
  bool json = false;
  View view = View::kText;

  // Reads.
  std::string start;
  std::string stop;
  std::string prefix;
  bool reversed = false;
  std::optional<int64_t> limit;
  std::optional<int32_t> versions;
  std::optional<int64_t> since;
  std::optional<int64_t> before;
  std::optional<std::string> filter;

  // Writes and schemas.
  std::optional<int64_t> timestamp;
  std::optional<int32_t> ttl_seconds;
  std::vector<std::string> settings;
  std::string column;
  int64_t amount = 1;
  std::optional<int64_t> min;
  std::optional<int64_t> max;
  std::optional<std::string> confirmation;

  // Files.
  std::string file = "-";
  std::optional<Format> format;
  bool overwrite = false;
  std::optional<std::string> encoding;
  std::optional<char> delimiter;
  uint32_t skipped_lines = 0;
  std::optional<std::string> key_heading;
  std::optional<std::string> family;
  bool new_timestamps = false;
  bool keep_going = false;
  bool check_only = false;
};

using Command = void (*)(const Arguments&);

// Turns the client's errors into a CommandFailure.
void Run(Command command, const Arguments& arguments);

// table_commands.cc
void ListTables(const Arguments& arguments);
void Create(const Arguments& arguments);
void Describe(const Arguments& arguments);
void Drop(const Arguments& arguments);

// row_commands.cc
void GetRow(const Arguments& arguments);
void ScanRows(const Arguments& arguments);
void CountRows(const Arguments& arguments);
void PutRow(const Arguments& arguments);
void DeleteRow(const Arguments& arguments);
void IncrementCell(const Arguments& arguments);

// export.cc and import.cc
void Export(const Arguments& arguments);
void Import(const Arguments& arguments);

}  // namespace cellar::rows
