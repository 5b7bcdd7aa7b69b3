#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include "cli/rows/grid.h"
#include "cli/rows/json_writer.h"
#include "cli/rows/meter.h"
#include "cli/rows/requests.h"
#include "cli/rows/text.h"

namespace cellar::rows {
namespace {

constexpr size_t kRowBytesMax = 32'767;

std::string RowKeyOf(const Arguments& arguments) {
  std::string key = Unescaped(arguments.row);
  if (key.empty() || key.size() > kRowBytesMax) throw std::invalid_argument("a row key has 1 to 32767 bytes");
  return key;
}

std::string Shown(const std::string& value, View view) {
  if (view == View::kText) return Escaped(value);
  if (view == View::kHex) return Hex(value);
  // The quotes tell the text 12 from the number.
  return value.size() == sizeof(int64_t) ? std::to_string(DecodeInt64Value(value)) : '"' + Escaped(value) + '"';
}

std::string ValueOf(const std::string& given, View view) {
  if (view == View::kText) return Unescaped(given);
  if (view == View::kHex) return FromHex(given);
  int64_t number = 0;
  if (!absl::SimpleAtoi(given, &number))
    throw std::invalid_argument(Cited(given) + " is not a whole number within 64 bits");
  return EncodeInt64Value(number);
}

// These two return whether there was a row.
bool PrintJson(const Table& table, const ScanOptions& scan, View view) {
  Output output;
  bool found = false;
  table.ScanPieces(scan, [&](const Row& piece, bool /*more*/) {
    found = true;
    AppendJsonRow(output.buffer(), piece, view);
    output.FlushIfFull();
  });
  output.Finish();
  return found;
}

bool PrintGrid(const Table& table, const ScanOptions& scan, View view) {
  Grid grid({"ROW", "COLUMN", "TIMESTAMP", "VALUE"});
  bool found = false;
  table.ScanPieces(scan, [&](const Row& piece, bool /*more*/) {
    found = true;
    for (const Cell& cell : piece.cells) {
      grid.Add(
          {Escaped(piece.key), Escaped(NameOf(cell.column)), std::to_string(cell.timestamp), Shown(cell.value, view)});
    }
  });
  if (found) grid.Finish();
  return found;
}

bool PrintRows(const Arguments& arguments, const ScanOptions& scan) {
  return (arguments.json ? PrintJson : PrintGrid)(Connect(arguments).table(arguments.table), scan, arguments.view);
}

}  // namespace

// As a scan, so that the row may be of any width.
void GetRow(const Arguments& arguments) {
  ScanOptions scan = ScanOf(arguments);
  scan.start_row = RowKeyOf(arguments);
  scan.stop_row = scan.start_row.size() < kRowBytesMax ? scan.start_row + '\0' : PrefixEnd(scan.start_row);
  if (!PrintRows(arguments, scan))
    throw CommandFailure(Exit::kNotFound, "nothing found in row " + Cited(scan.start_row));
}

void ScanRows(const Arguments& arguments) { PrintRows(arguments, ScanOf(arguments)); }

void CountRows(const Arguments& arguments) {
  const ScanOptions scan = Filtered(ScanOf(arguments), "FirstKeyOnlyFilter() AND KeyOnlyFilter()");
  Meter meter("counted");
  Connect(arguments).table(arguments.table).ScanPieces(scan, [&](const Row&, bool more) { meter.Add(more ? 0 : 1); });
  meter.Clear();
  Print(arguments.json ? fmt::format("{{\"rows\":{}}}\n", meter.rows()) : fmt::format("{}\n", meter.rows()));
}

void PutRow(const Arguments& arguments) {
  std::vector<ColumnValue> values;
  for (const std::string& given : arguments.columns) {
    const size_t equals = given.find('=');
    if (equals == std::string::npos) throw std::invalid_argument(Cited(given) + " is not FAMILY:QUALIFIER=VALUE");
    values.push_back({ColumnOf(Unescaped(given.substr(0, equals))), ValueOf(given.substr(equals + 1), arguments.view)});
  }
  WriteOptions options{.timestamp = arguments.timestamp};
  if (arguments.ttl_seconds) options.ttl = std::chrono::seconds(*arguments.ttl_seconds);
  const std::string key = RowKeyOf(arguments);
  Connect(arguments).table(arguments.table).Put(key, values, options);
}

void DeleteRow(const Arguments& arguments) {
  const ScanOptions chosen = ScanOf(arguments);
  std::vector<Change> changes;
  if (arguments.timestamp) {
    if (chosen.columns.empty() || !chosen.families.empty()) {
      throw std::invalid_argument("--timestamp deletes one version of each FAMILY:QUALIFIER that is named");
    }
    for (const Column& column : chosen.columns) changes.emplace_back(Version{column, *arguments.timestamp});
  } else {
    if (!chosen.families.empty()) changes.emplace_back(Families{chosen.families});
    if (!chosen.columns.empty()) changes.emplace_back(Columns{chosen.columns});
    if (arguments.columns.empty()) changes.emplace_back(WholeRow{});
  }
  const std::string key = RowKeyOf(arguments);
  Connect(arguments).table(arguments.table).Mutate(key, changes);
}

void IncrementCell(const Arguments& arguments) {
  const std::string key = RowKeyOf(arguments);
  const Column column = ColumnOf(Unescaped(arguments.column));
  const Table table = Connect(arguments).table(arguments.table);
  const BoundedResult result =
      arguments.min || arguments.max
          ? table.IncrementWithin(key, column, arguments.amount, {arguments.min, arguments.max})
          : BoundedResult{true, table.Increment(key, column, arguments.amount)};
  if (!result.applied) {
    throw CommandFailure(Exit::kFailed, fmt::format("the counter stays at {}, as adding {} would leave its bounds",
                                                    result.value, arguments.amount));
  }
  Print(arguments.json ? fmt::format("{{\"value\":{}}}\n", result.value) : fmt::format("{}\n", result.value));
}

}  // namespace cellar::rows
