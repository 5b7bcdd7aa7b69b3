#include "Hbase.h"
#include "base/error.h"
#include "model/column_name.h"
#include "model/filter/parse.h"
#include "protocol/thrift/rows.h"

namespace cellar::thrift {
namespace {

void AddColumn(Selection& selection, std::string_view text) {
  const ColumnName name(text);
  selection.columns.Add(name.family, name.qualifier);
}

// Thrift 1 has a method for each combination of options, and they name their arguments alike.
template <typename Arguments>
Selection SelectionOf(const Arguments& arguments) {
  Selection selection;
  if constexpr (requires { arguments.column; }) AddColumn(selection, arguments.column);
  if constexpr (requires { arguments.columns; }) {
    for (const std::string& column : arguments.columns) AddColumn(selection, column);
  }
  if constexpr (requires { arguments.numVersions; }) selection.max_versions = arguments.numVersions;
  if constexpr (requires { arguments.timestamp; }) {
    // A call's absent timestamp is zero, like any number. A scan's is optional.
    if (arguments.__isset.timestamp || !std::is_same_v<Arguments, hbase1::TScan>)
      selection.time_range.max = arguments.timestamp;
  }
  return selection;
}

template <typename Arguments>
Task<> GetRows(const Call& call, Arguments& arguments) {
  const auto selection = std::make_shared<const Selection>(SelectionOf(arguments));
  std::vector<Get> gets;
  if constexpr (requires { arguments.rows; }) {
    for (std::string& row : arguments.rows) gets.push_back({std::move(row), selection});
  } else {
    gets.push_back({std::move(arguments.row), selection});
  }
  constexpr bool kWantsCells = requires { arguments.column; };
  return ReturnGets(call, TableName::Parse(arguments.tableName), std::move(gets),
                    kWantsCells ? RowFormat::kCells : RowFormat::kRowResults);
}

Task<> GetRowOrBefore(const Call& call, hbase1::Hbase_getRowOrBefore_args& arguments) {
  ValidateRowKey(arguments.row);
  Scan scan;
  scan.reversed = true;
  scan.range = KeyRange::OfScan(arguments.row, {}, true);
  scan.selection.columns.Add(ColumnName(arguments.family).family);
  return ReturnScan(call, TableName::Parse(arguments.tableName), std::move(scan), 1, RowFormat::kCells);
}

template <typename Arguments>
Task<> OpenScanner(const Call& call, Arguments& arguments) {
  Scan scan;
  scan.selection = SelectionOf(arguments);
  if constexpr (requires { arguments.startAndPrefix; }) {
    scan.range = KeyRange::OfPrefix(arguments.startAndPrefix);
  } else if constexpr (requires { arguments.stopRow; }) {
    scan.range = KeyRange::OfScan(arguments.startRow, arguments.stopRow, false);
  } else {
    scan.range = KeyRange::OfScan(arguments.startRow, {}, false);
  }
  return ReturnScannerId(call, TableName::Parse(arguments.tableName), std::move(scan), RowFormat::kRowResults);
}

Task<> OpenScannerWithScan(const Call& call, hbase1::Hbase_scannerOpenWithScan_args& arguments) {
  const hbase1::TScan& given = arguments.scan;
  Scan scan{KeyRange::OfScan(given.startRow, given.stopRow, given.reversed), given.reversed, SelectionOf(given),
            LimitIfPositive(given.batchSize)};
  scan.selection.cache_blocks = !given.__isset.cacheBlocks || given.cacheBlocks;
  if (given.__isset.filterString) scan.selection.filter = ParseFilterLanguage(given.filterString);
  return ReturnScannerId(call, TableName::Parse(arguments.tableName), std::move(scan),
                         given.sortColumns ? RowFormat::kSortedRowResults : RowFormat::kRowResults);
}

Task<> FetchRow(const Call& call, hbase1::Hbase_scannerGet_args& arguments) {
  return ReturnScannerRows(call, arguments.id, 1, Service::kThrift1);
}

Task<> FetchRows(const Call& call, hbase1::Hbase_scannerGetList_args& arguments) {
  return ReturnScannerRows(call, arguments.id, arguments.nbRows, Service::kThrift1);
}

Task<> CloseScanner(const Call& call, hbase1::Hbase_scannerClose_args& arguments) {
  if (!call.services.scanners.Close(arguments.id)) {
    throw Error(Code::kScannerNotFound, "scanner {} is not open", arguments.id);
  }
  co_return;
}

constexpr std::array kMethods = {
    CELLAR_THRIFT1_METHOD(get, GetRows),
    CELLAR_THRIFT1_METHOD(getVer, GetRows),
    CELLAR_THRIFT1_METHOD(getVerTs, GetRows),
    CELLAR_THRIFT1_METHOD(getRow, GetRows),
    CELLAR_THRIFT1_METHOD(getRowTs, GetRows),
    CELLAR_THRIFT1_METHOD(getRowWithColumns, GetRows),
    CELLAR_THRIFT1_METHOD(getRowWithColumnsTs, GetRows),
    CELLAR_THRIFT1_METHOD(getRows, GetRows),
    CELLAR_THRIFT1_METHOD(getRowsTs, GetRows),
    CELLAR_THRIFT1_METHOD(getRowsWithColumns, GetRows),
    CELLAR_THRIFT1_METHOD(getRowsWithColumnsTs, GetRows),
    CELLAR_THRIFT1_METHOD(getRowOrBefore, GetRowOrBefore),
    CELLAR_THRIFT1_METHOD(scannerOpen, OpenScanner),
    CELLAR_THRIFT1_METHOD(scannerOpenTs, OpenScanner),
    CELLAR_THRIFT1_METHOD(scannerOpenWithStop, OpenScanner),
    CELLAR_THRIFT1_METHOD(scannerOpenWithStopTs, OpenScanner),
    CELLAR_THRIFT1_METHOD(scannerOpenWithPrefix, OpenScanner),
    CELLAR_THRIFT1_METHOD(scannerOpenWithScan, OpenScannerWithScan),
    CELLAR_THRIFT1_METHOD(scannerGet, FetchRow),
    CELLAR_THRIFT1_METHOD(scannerGetList, FetchRows),
    CELLAR_THRIFT1_METHOD(scannerClose, CloseScanner),
};

}  // namespace

std::span<const Method> Thrift1ReadMethods() { return kMethods; }

}  // namespace cellar::thrift
