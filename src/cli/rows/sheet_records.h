#pragma once

#include <csv.h>

#include <optional>
#include <string>
#include <vector>

#include "cli/rows/input.h"

namespace cellar::rows {

// The records of CSV or TSV, less those whose fields are all empty.
class SheetRecords {
 public:
  // Without a delimiter, the first line tells it.
  SheetRecords(Input& input, std::optional<char> delimiter);
  SheetRecords(const SheetRecords&) = delete;
  SheetRecords& operator=(const SheetRecords&) = delete;
  ~SheetRecords() { ::csv_free(&parser_); }

  // Null at the end. The fields may be moved from. Throws std::invalid_argument, and cannot go on after that.
  std::vector<std::string>* Next();
  // Where that record starts.
  [[nodiscard]] uint64_t line() const { return line_; }

 private:
  // False at the end.
  bool ReadRecord();
  // False if the line was only there to name it.
  bool LearnDelimiter(std::string_view line);

  static void OnField(void* bytes, size_t size, void* self);
  static void OnRecordEnd(int terminator, void* self);

  Input& input_;
  std::optional<char> delimiter_;
  csv_parser parser_{};
  std::vector<std::string> fields_;
  bool complete_ = false;
  uint64_t line_ = 0;
};

}  // namespace cellar::rows
