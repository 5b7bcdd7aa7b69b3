#include "cli/rows/sheet_records.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/rows/sheet_text.h"

namespace cellar::rows {
namespace {

constexpr const char* kBadQuotes = "a field with a quote in it must be in quotes, with that quote doubled";
// UTF-8 never has it.
constexpr unsigned char kNoByteOfText = 0xFF;

}  // namespace

SheetRecords::SheetRecords(Input& input, std::optional<char> delimiter) : input_(input), delimiter_(delimiter) {
  ::csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  // It would trim fields, and grow its buffer by 128 bytes at a time.
  ::csv_set_space_func(&parser_, [](unsigned char /*byte*/) { return 0; });
  ::csv_set_blk_size(&parser_, size_t{4} << 20);
}

std::vector<std::string>* SheetRecords::Next() {
  while (ReadRecord()) {
    const bool is_blank = fields_.size() == 1 && fields_.front().find_first_not_of(" \t") == std::string::npos;
    if (!is_blank && !std::ranges::all_of(fields_, &std::string::empty)) return &fields_;
  }
  return nullptr;
}

bool SheetRecords::ReadRecord() {
  fields_.clear();
  complete_ = false;
  line_ = input_.line() + 1;
  for (size_t bytes = 0; !complete_;) {
    const std::string_view line = input_.Next();
    if (line.empty()) {
      if (::csv_fini(&parser_, &OnField, &OnRecordEnd, this) != 0)
        throw std::invalid_argument("a quote is never closed");
      return complete_;
    }
    if (!delimiter_ && !LearnDelimiter(line)) return true;
    if (bytes == 0) {
      // Google Sheets and databases quote nothing in TSV, so there a quote inside a field is only text.
      const bool is_unquoted =
          delimiter_ == '\t' && !line.starts_with('"') && line.find("\t\"") == std::string_view::npos;
      ::csv_set_quote(&parser_, is_unquoted ? kNoByteOfText : '"');
    }
    bytes += line.size();
    if (bytes > Input::kLineBytesMax) throw std::invalid_argument("a quote is never closed, or the record is too long");
    ::csv_set_delim(&parser_, *delimiter_);
    if (::csv_parse(&parser_, line.data(), line.size(), &OnField, &OnRecordEnd, this) != line.size()) {
      throw std::invalid_argument(kBadQuotes);
    }
    if (fields_.size() > kSheetColumnsMax)
      throw std::invalid_argument(fmt::format("it has over {} fields", kSheetColumnsMax));
  }
  return true;
}

bool SheetRecords::LearnDelimiter(std::string_view line) {
  line = line.substr(0, line.find_first_of("\r\n"));
  if (line.find_first_not_of(' ') == std::string_view::npos) return false;
  // Excel's way to name it.
  if (line.starts_with("sep=") && line.size() == 5) {
    delimiter_ = line.back();
    return false;
  }
  std::set<char> found;
  bool in_quotes = false;
  for (const char byte : line) {
    if (byte == '"') in_quotes = !in_quotes;
    if (!in_quotes && (byte == ',' || byte == ';' || byte == '\t')) found.insert(byte);
  }
  if (found.size() > 1 && !found.contains('\t')) {
    throw std::invalid_argument(
        "the header has both commas and semicolons; say which separates the fields with --delimiter");
  }
  // A tab sorts first.
  delimiter_ = found.empty() ? ',' : *found.begin();
  return true;
}

void SheetRecords::OnField(void* bytes, size_t size, void* self) {
  std::vector<std::string>& fields = static_cast<SheetRecords*>(self)->fields_;
  if (fields.size() <= kSheetColumnsMax) fields.emplace_back(std::string_view(static_cast<const char*>(bytes), size));
}

void SheetRecords::OnRecordEnd(int /*terminator*/, void* self) { static_cast<SheetRecords*>(self)->complete_ = true; }

}  // namespace cellar::rows
