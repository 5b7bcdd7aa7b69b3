#include <fmt/core.h>

#include <set>
#include <tuple>

#include "cli/rows/input.h"
#include "cli/rows/json_writer.h"
#include "cli/rows/meter.h"
#include "cli/rows/output.h"
#include "cli/rows/requests.h"
#include "cli/rows/sheet_text.h"
#include "cli/rows/text.h"

namespace cellar::rows {
namespace {

// The order of a row's cells.
constexpr auto kColumnOrder = [](const Column& left, const Column& right) {
  return std::tie(left.family, left.qualifier) < std::tie(right.family, right.qualifier);
};
using ColumnSet = std::set<Column, decltype(kColumnOrder)>;

ColumnSet FindColumns(const Table& table, const ScanOptions& scan) {
  ColumnSet columns(scan.columns.begin(), scan.columns.end());
  if (!columns.empty() && scan.families.empty()) return columns;
  Meter meter("found the columns of");
  table.ScanPieces(Filtered(scan, "KeyOnlyFilter()"), [&](const Row& piece, bool more) {
    for (const Cell& cell : piece.cells) columns.insert(cell.column);
    if (columns.size() >= kSheetColumnsMax) {
      throw Refused(fmt::format(
          "a spreadsheet holds {} columns, and these are more; choose some with --column, or export JSON Lines",
          kSheetColumnsMax));
    }
    meter.Add(more ? 0 : 1);
  });
  return columns;
}

class SheetWriter {
 public:
  SheetWriter(std::string& out, Format format, ColumnSet columns)
      : out_(out),
        delimiter_(format == Format::kCsv ? ',' : '\t'),
        line_end_(format == Format::kCsv ? "\r\n" : "\n"),
        columns_(std::move(columns)) {
    // Without a byte order mark, Excel reads CSV in a local code page.
    if (format == Format::kCsv) out_ += "\uFEFF";
    out_ += kExportedKeyHeading;
    for (const Column& column : columns_) {
      out_ += delimiter_;
      AppendField(out_, NameOf(column), delimiter_);
    }
    out_ += line_end_;
  }

  void Write(const Row& piece, bool more) {
    const size_t start = out_.size();
    if (line_bytes_ == 0) {
      AppendField(out_, piece.key, delimiter_);
      next_ = columns_.begin();
    }
    for (const Cell& cell : piece.cells) {
      for (; next_ != columns_.end() && kColumnOrder(*next_, cell.column); ++next_) out_ += delimiter_;
      if (next_ == columns_.end() || *next_ != cell.column) {
        throw Refused("the column " + Cited(NameOf(cell.column)) +
                      " appeared during the export; try again, or name the columns with --column");
      }
      ++next_;
      out_ += delimiter_;
      AppendValue(out_, cell.value, delimiter_);
    }
    if (!more) out_.append(std::distance(next_, columns_.end()), delimiter_).append(line_end_);
    line_bytes_ += out_.size() - start;
    if (line_bytes_ > Input::kLineBytesMax)
      throw Refused("row " + Cited(piece.key) + " is too large for one line; export JSON Lines");
    if (!more) line_bytes_ = 0;
  }

 private:
  std::string& out_;
  char delimiter_;
  std::string_view line_end_;
  ColumnSet columns_;
  ColumnSet::const_iterator next_;
  size_t line_bytes_ = 0;
};

void WriteRows(const Table& table, const ScanOptions& scan, Output& output, Meter& meter,
               const Table::PieceVisitor& write) {
  table.ScanPieces(scan, [&](const Row& piece, bool more) {
    write(piece, more);
    output.FlushIfFull();
    meter.Add(more ? 0 : 1);
  });
}

}  // namespace

void Export(const Arguments& arguments) {
  ScanOptions scan = ScanOf(arguments);
  const Format format = FormatOf(arguments);
  const Client client = Connect(arguments);
  const Table table = client.table(arguments.table);
  const TableDescription description = client.DescribeTable(arguments.table);
  Output output(arguments.file, arguments.overwrite);
  Meter meter("exported");
  if (format == Format::kJsonLines) {
    scan.with_ttls = true;
    scan.max_versions = arguments.versions.value_or(INT32_MAX);
    AppendJsonTable(output.buffer(), arguments.table, description);
    WriteRows(table, scan, output, meter,
              [&](const Row& piece, bool /*more*/) { AppendJsonRow(output.buffer(), piece, View::kText); });
    output.buffer() += kEndOfExport;
  } else {
    if (arguments.versions.value_or(1) != 1)
      throw std::invalid_argument("CSV and TSV hold one version; export JSON Lines for more");
    SheetWriter sheet(output.buffer(), format, FindColumns(table, scan));
    WriteRows(table, scan, output, meter, [&](const Row& piece, bool more) { sheet.Write(piece, more); });
  }
  meter.Clear();
  output.Finish();
  meter.PrintTotal();
}

}  // namespace cellar::rows
