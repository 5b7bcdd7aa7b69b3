// A step's body is a file for `cellar import`. Its kind picks JSON lines or a sheet, and the encoding. Its bytes are
// also exported as a value in each format, and must come back the same.

#include <fmt/core.h>
#include <sys/mman.h>

#include "cli/rows/json_reader.h"
#include "cli/rows/json_writer.h"
#include "cli/rows/sheet_header.h"
#include "cli/rows/sheet_records.h"
#include "cli/rows/sheet_text.h"
#include "cli/rows/text.h"
#include "target.h"

namespace cellar::fuzz {
namespace {

const std::array<std::optional<std::string>, 3> kEncodings = {std::nullopt, "windows-1252", "utf-16"};

std::vector<RowValues> RowsOfJson(rows::Input& file) {
  std::vector<RowValues> found;
  rows::JsonReader reader;
  for (std::string_view line = file.Next(); !line.empty(); line = file.Next()) {
    rows::JsonReader::Line read = reader.Read(line);
    if (auto* row = std::get_if<RowValues>(&read)) found.push_back(std::move(*row));
  }
  return found;
}

std::vector<RowValues> RowsOfSheet(rows::Input& file) {
  std::vector<RowValues> found;
  rows::SheetRecords records(file, std::nullopt);
  std::optional<rows::SheetHeader> header;
  while (std::vector<std::string>* fields = records.Next()) {
    if (header) found.push_back(header->RowOf(*fields));
    if (!header) header.emplace(std::move(*fields), rows::Arguments(), std::set<std::string>{"f"});
  }
  return found;
}

std::vector<RowValues> Import(std::string_view content, bool is_json, const std::optional<std::string>& encoding = {}) {
  const FileDescriptor memory(::memfd_create("import", 0));
  Require(std::cmp_equal(::write(memory.get(), content.data(), content.size()), content.size()), "the file is made");
  rows::Input file(fmt::format("/proc/self/fd/{}", memory.get()), encoding);
  return is_json ? RowsOfJson(file) : RowsOfSheet(file);
}

void CheckRoundTrips(const std::string& bytes) {
  Require(rows::Unescaped(rows::Escaped(bytes)) == bytes, "escapes read back", bytes);
  const auto check = [&bytes](const std::string& exported, bool is_json) {
    const std::vector<RowValues> back = Import(exported, is_json);
    Require(back.size() == 1 && back[0].row == bytes && back[0].values.size() == 1 && back[0].values[0].value == bytes,
            "an export reads back", exported);
  };
  std::string json;
  rows::AppendJsonRow(json, {bytes, {{{"f", "q"}, bytes}}}, rows::View::kText);
  check(json, true);
  for (const char delimiter : {',', '\t'}) {
    std::string sheet = fmt::format("{}{}f:q\n", rows::kExportedKeyHeading, delimiter);
    rows::AppendField(sheet, bytes, delimiter);
    rows::AppendValue(sheet += delimiter, bytes, delimiter);
    check(sheet + "\n", false);
  }
}

class ImportTarget final : public Target {
 public:
  void Run(const Input& input) override {
    for (const Step& step : input.steps()) {
      CheckRoundTrips(step.body());
      try {
        Import(step.body(), step.kind() % 2 == 0, kEncodings[step.kind() / 2 % kEncodings.size()]);
      } catch (const std::invalid_argument& mistake) {
        const std::string_view message = mistake.what();
        Require(message.find_first_of("\r\n\x1b") == std::string_view::npos, "a message is one plain line", message);
      }
    }
  }
};

}  // namespace

std::unique_ptr<Target> NewImportTarget() { return std::make_unique<ImportTarget>(); }

}  // namespace cellar::fuzz
