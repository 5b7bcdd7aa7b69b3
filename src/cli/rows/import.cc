#include <fmt/core.h>

#include <algorithm>

#include "cli/rows/input.h"
#include "cli/rows/json_reader.h"
#include "cli/rows/loader.h"
#include "cli/rows/meter.h"
#include "cli/rows/requests.h"
#include "cli/rows/sheet_header.h"
#include "cli/rows/sheet_records.h"
#include "cli/rows/sheet_text.h"
#include "cli/rows/text.h"

namespace cellar::rows {
namespace {

// The server has the same limits, but would not say which line is past them.
void Validate(const RowValues& row, const std::set<std::string>& families) {
  if (row.row.empty()) throw std::invalid_argument("its key is empty");
  if (row.row.size() > 32'767) throw std::invalid_argument("its key is over 32767 bytes");
  if (row.values.empty()) throw std::invalid_argument("it has a key and no values, and a row needs one");
  if (row.ttl && row.ttl->count() < 1) throw std::invalid_argument("ttl_ms must be positive");
  for (const auto& [column, value, timestamp] : row.values) {
    if (!families.contains(column.family))
      throw std::invalid_argument("the table has no family " + Cited(column.family));
    if (column.qualifier.size() > 65'535) throw std::invalid_argument("a qualifier is over 65535 bytes");
    if (value.size() > 10 << 20)
      throw std::invalid_argument("the value of " + Cited(NameOf(column)) + " is over 10 MiB");
    if (timestamp && (*timestamp < 0 || *timestamp == INT64_MAX)) {
      throw std::invalid_argument(fmt::format("{} is not a timestamp", *timestamp));
    }
  }
}

class Importer {
 public:
  explicit Importer(const Arguments& arguments)
      : arguments_(arguments),
        input_(arguments.file, arguments.encoding),
        client_(Connect(arguments)),
        exists_(client_.TableExists(arguments.table)),
        // A new table has no deletes or newer versions to hide a cell.
        loader_(client_.table(arguments.table), /*reads_back=*/exists_),
        meter_(arguments.check_only ? "checked" : "imported") {
    if (exists_) LearnFamilies(client_.DescribeTable(arguments.table).families);
  }

  void Run() {
    try {
      Read();
      Conclude(loader_.Flush());
    } catch (const LineFailure& failure) {
      const bool has_written = !arguments_.check_only && meter_.rows() > 0;
      throw CommandFailure(failure.exit,
                           About(failure.line, failure.what()) +
                               (has_written ? "\nThe import stopped there; the rows before it are stored." : ""));
    }
  }

 private:
  void Read() {
    try {
      while (input_.line() < arguments_.skipped_lines && !input_.Next().empty()) continue;
      if (FormatOf(arguments_) == Format::kJsonLines) {
        ReadJsonLines();
      } else {
        ReadSheet();
      }
    } catch (const std::invalid_argument& error) {
      Stop(input_.line(), error.what());
    }
  }

  void ReadJsonLines() {
    JsonReader reader;
    bool awaits_end = false;
    bool is_empty = true;
    for (std::string_view text = input_.Next(); !text.empty(); text = input_.Next()) {
      if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) continue;
      is_empty = false;
      TakeLine(input_.line(), [&] {
        JsonReader::Line line = reader.Read(text);
        if (auto* row = std::get_if<RowValues>(&line)) return Store(std::move(*row), input_.line());
        const auto* families = std::get_if<std::vector<Family>>(&line);
        if (families != nullptr && awaits_end) Stop(input_.line(), "the export before this one was cut short");
        awaits_end = families != nullptr;
        if (families != nullptr && !exists_) Create(*families);
      });
    }
    // As from an export that failed.
    if (is_empty) Stop(1, "there is nothing to import");
    if (awaits_end) Stop(input_.line(), "the export was cut short, as its last line is missing");
    RequireTable();
  }

  void ReadSheet() {
    RequireTable();
    const bool is_tsv = FormatOf(arguments_) == Format::kTsv;
    SheetRecords records(input_, arguments_.delimiter || !is_tsv ? arguments_.delimiter : '\t');
    try {
      const std::vector<std::string>* headings = records.Next();
      if (headings == nullptr) throw std::invalid_argument("there is no header");
      SheetHeader header(*headings, arguments_, families_);
      if (!arguments_.key_heading && headings->front() != kExportedKeyHeading) {
        fmt::print(stderr, "the row keys are the first column, {}\n", Cited(headings->front()));
      }
      while (std::vector<std::string>* fields = records.Next()) {
        TakeLine(records.line(), [&] { Store(header.RowOf(*fields), records.line()); });
      }
    } catch (const std::invalid_argument& error) {
      Stop(records.line(), error.what());
    }
  }

  // For work that a bad line fails without harm to the next.
  void TakeLine(uint64_t line, const auto& work) {
    try {
      work();
    } catch (const std::invalid_argument& error) {
      if (!arguments_.keep_going && !arguments_.check_only) Stop(line, error.what());
      meter_.Clear();
      fmt::print(stderr, "{}\n", About(line, error.what()));
      ++bad_lines_;
    }
  }

  void Store(RowValues row, uint64_t line) {
    RequireTable();
    Validate(row, families_);
    // A wide row takes several lines.
    const bool continues = row.row == last_key_;
    if (arguments_.new_timestamps) KeepNewest(row, continues);
    last_key_ = row.row;
    meter_.Add(continues ? 0 : 1, input_.share_read());
    if (arguments_.check_only || row.values.empty()) return;
    // Without its timestamp, an attempt that arrives late would overwrite what followed it.
    const bool is_idempotent =
        std::ranges::all_of(row.values, [](const ColumnValue& cell) { return cell.timestamp.has_value(); });
    loader_.Add(std::move(row), line, is_idempotent);
  }

  // Of a column's versions, which an export has side by side with the newest first.
  void KeepNewest(RowValues& row, bool continues) {
    if (!continues) last_version_.reset();
    std::vector<ColumnValue> kept;
    for (ColumnValue& cell : row.values) {
      const int64_t timestamp = std::exchange(cell.timestamp, std::nullopt).value_or(INT64_MAX);
      if (last_version_ && last_version_->column == cell.column && last_version_->timestamp > timestamp) continue;
      last_version_ = {cell.column, timestamp};
      kept.push_back(std::move(cell));
    }
    row.values = std::move(kept);
  }

  void Create(const std::vector<Family>& families) {
    if (!arguments_.check_only) CreateTable(client_, arguments_.table, families);
    exists_ = true;
    LearnFamilies(families);
  }

  void LearnFamilies(const std::vector<Family>& families) {
    for (const Family& family : families) families_.insert(family.name);
  }

  void RequireTable() const {
    if (!exists_) throw Refused("there is no table " + Cited(arguments_.table) + "; `cellar create` makes one");
  }

  [[noreturn]] void Stop(uint64_t line, const std::string& reason) {
    loader_.Flush();
    throw LineFailure(line, Exit::kFailed, reason);
  }

  void Conclude(const Loader::Hidden& hidden) {
    meter_.PrintTotal();
    std::string faults;
    if (bad_lines_ > 0) faults = fmt::format("bad lines: {}", bad_lines_);
    if (hidden.cells > 0) {
      faults += fmt::format(
          "{}cells that the table's later deletes, newer versions or TTL hide: {}, the first on line {}; "
          "import into a new table, or make the values current with --new-timestamps",
          faults.empty() ? "" : "\n", hidden.cells, hidden.first_line);
    }
    if (!faults.empty()) throw CommandFailure(Exit::kFailed, faults);
  }

  [[nodiscard]] std::string About(uint64_t line, std::string_view reason) const {
    return fmt::format("{} line {}: {}", input_.name(), line, reason);
  }

  const Arguments& arguments_;
  Input input_;
  Client client_;
  bool exists_;
  std::set<std::string> families_;
  Loader loader_;
  Meter meter_;
  std::string last_key_;
  std::optional<Version> last_version_;
  uint64_t bad_lines_ = 0;
};

}  // namespace

void Import(const Arguments& arguments) {
  if (FormatOf(arguments) == Format::kJsonLines && (arguments.key_heading || arguments.family || arguments.delimiter)) {
    throw std::invalid_argument("--key, --family and --delimiter are for CSV and TSV; name one with --format");
  }
  Importer(arguments).Run();
}

}  // namespace cellar::rows
