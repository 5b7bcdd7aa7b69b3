#include "THBaseService.h"
#include "base/error.h"
#include "model/filter/limits.h"
#include "model/filter/parse.h"
#include "protocol/thrift/rows.h"

namespace cellar::thrift {
namespace {

TimeRange RangeOf(const hbase2::TTimeRange& range) { return {range.minStamp, range.maxStamp}; }

// What TGet and TScan have in common.
template <typename Read>
Selection SelectionOf(const Read& given) {
  Selection selection;
  for (const hbase2::TColumn& column : given.columns) {
    selection.columns.Add(column.family, IfSet<std::string_view>(column.__isset.qualifier, column.qualifier));
  }
  if (given.__isset.timeRange) selection.time_range = RangeOf(given.timeRange);
  if (given.__isset.maxVersions) selection.max_versions = given.maxVersions;
  if (given.__isset.cacheBlocks) selection.cache_blocks = given.cacheBlocks;
  return selection;
}

template <typename Read>
std::shared_ptr<const Filter> FilterOf(const Read& given) {
  if (given.__isset.filterBytes) return ParseFilterProtobuf(given.filterBytes);
  return given.__isset.filterString ? ParseFilterLanguage(given.filterString) : nullptr;
}

// The filters of one call's gets, which often repeat.
class GetFilters {
 public:
  // It goes on borrowing `given`.
  std::shared_ptr<const Filter> For(const hbase2::TGet& given) {
    if (!given.__isset.filterBytes && !given.__isset.filterString) return nullptr;
    if (last_given_ && last_given_->__isset.filterBytes == given.__isset.filterBytes &&
        last_given_->filterBytes == given.filterBytes && last_given_->filterString == given.filterString) {
      return last_filter_;
    }
    last_given_ = &given;
    last_filter_ = FilterOf(given);
    bytes_ += EstimatedBytes(*last_filter_);
    if (bytes_ > kFilterMemoryBytesMax) {
      throw Error(Code::kTooLarge, "the filters of these gets take over {} bytes of memory; send fewer at once",
                  kFilterMemoryBytesMax);
    }
    expanded_size_ += last_filter_->expanded_size;
    if (expanded_size_ > kCallExpandedSizeMax) {
      throw Error(Code::kTooLarge, "the regular expressions of these gets expand past {}; send fewer at once",
                  kCallExpandedSizeMax);
    }
    return last_filter_;
  }

 private:
  const hbase2::TGet* last_given_ = nullptr;
  std::shared_ptr<const Filter> last_filter_;
  size_t bytes_ = 0;
  size_t expanded_size_ = 0;
};

std::vector<Get> GetsOf(std::span<hbase2::TGet> givens) {
  std::vector<Get> gets;
  gets.reserve(givens.size());
  GetFilters get_filters;
  for (hbase2::TGet& given : givens) {
    auto selection = std::make_shared<Selection>(SelectionOf(given));
    selection->filter = get_filters.For(given);
    if (given.__isset.timestamp) selection->time_range = TimeRange::At(given.timestamp);
    if (given.__isset.storeLimit && given.storeLimit >= 0) selection->family_limit = given.storeLimit;
    selection->family_offset = std::max(given.storeOffset, 0);
    gets.push_back({std::move(given.row), std::move(selection), given.existence_only});
  }
  return gets;
}

Scan ScanOf(const hbase2::TScan& given) {
  Scan scan{KeyRange::OfScan(given.startRow, given.stopRow, given.reversed), given.reversed, SelectionOf(given),
            LimitIfPositive(given.batchSize), LimitIfPositive(given.limit)};
  scan.selection.filter = FilterOf(given);
  for (const auto& [family, range] : given.colFamTimeRangeMap)
    scan.selection.family_time_ranges[family] = RangeOf(range);
  return scan;
}

RowFormat FormatOf(const hbase2::TScan& given) {
  return given.attributes.contains("cellar.lifetimes") ? RowFormat::kTaggedResults : RowFormat::kResults;
}

class ExistenceSink final : public RowSink {
 public:
  void BeginRow(std::string_view /*key*/) override { found.push_back(true); }
  void AddCell(const CellView& /*cell*/) override {}
  void EndRow(bool /*more*/) override {}
  void MissingRow() override { found.push_back(false); }

  std::vector<bool> found;
};

Task<std::vector<bool>> WhichExist(const Call& call, TableName table, std::span<hbase2::TGet> givens) {
  std::vector<Get> gets = GetsOf(givens);
  for (Get& get : gets) get.existence_only = true;
  ExistenceSink sink;
  sink.is_abandoned = [&call] { return call.connection.IsAbandoned(); };
  co_await call.services.tables.Read(table, gets, sink);
  co_return std::move(sink.found);
}

Task<> Exists(const Call& call, hbase2::THBaseService_exists_args& arguments) {
  const std::vector<bool> found =
      co_await WhichExist(call, TableName::Parse(arguments.table), std::span(&arguments.tget, 1));
  ReturnBool(call, found.front());
}

Task<> ExistsAll(const Call& call, hbase2::THBaseService_existsAll_args& arguments) {
  std::vector<bool> found = co_await WhichExist(call, TableName::Parse(arguments.table), arguments.tgets);
  call.Return<hbase2::THBaseService_existsAll_result>(std::move(found));
}

Task<> GetRow(const Call& call, hbase2::THBaseService_get_args& arguments) {
  return ReturnGets(call, TableName::Parse(arguments.table), GetsOf(std::span(&arguments.tget, 1)), RowFormat::kResult);
}

Task<> GetRows(const Call& call, hbase2::THBaseService_getMultiple_args& arguments) {
  return ReturnGets(call, TableName::Parse(arguments.table), GetsOf(arguments.tgets), RowFormat::kResults);
}

Task<> ScanOnce(const Call& call, hbase2::THBaseService_getScannerResults_args& arguments) {
  return ReturnScan(call, TableName::Parse(arguments.table), ScanOf(arguments.tscan), arguments.numRows,
                    FormatOf(arguments.tscan));
}

Task<> OpenScanner(const Call& call, hbase2::THBaseService_openScanner_args& arguments) {
  return ReturnScannerId(call, TableName::Parse(arguments.table), ScanOf(arguments.tscan), FormatOf(arguments.tscan));
}

Task<> FetchRows(const Call& call, hbase2::THBaseService_getScannerRows_args& arguments) {
  return ReturnScannerRows(call, arguments.scannerId, arguments.numRows, Service::kThrift2);
}

// Unlike Thrift 1's, it succeeds for an unknown scanner.
Task<> CloseScanner(const Call& call, hbase2::THBaseService_closeScanner_args& arguments) {
  call.services.scanners.Close(arguments.scannerId);
  co_return;
}

constexpr std::array kMethods = {
    CELLAR_THRIFT2_METHOD(exists, Exists),
    CELLAR_THRIFT2_METHOD(existsAll, ExistsAll),
    CELLAR_THRIFT2_METHOD(get, GetRow),
    CELLAR_THRIFT2_METHOD(getMultiple, GetRows),
    CELLAR_THRIFT2_METHOD(getScannerResults, ScanOnce),
    CELLAR_THRIFT2_METHOD(openScanner, OpenScanner),
    CELLAR_THRIFT2_METHOD(getScannerRows, FetchRows),
    CELLAR_THRIFT2_METHOD(closeScanner, CloseScanner),
};

}  // namespace

std::span<const Method> Thrift2ReadMethods() { return kMethods; }

}  // namespace cellar::thrift
