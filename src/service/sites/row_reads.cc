#include "service/sites/row_reads.h"

#include "base/yield.h"
#include "model/filter/filter.h"

namespace cellar::sites {
namespace {

constexpr size_t kBatchBytes = 2 * kMiB;
// What a decoded cell takes besides its bytes.
constexpr size_t kCellBytes = 256;
constexpr size_t kFirstGets = 8;

class ReadingSink final : public RowSink {
 public:
  explicit ReadingSink(size_t row_bytes_max) : row_bytes_max_(row_bytes_max) {}

  void BeginRow(std::string_view /*key*/) override {
    keeps_row_ = bytes_ < kBatchBytes;
    row_start_ = bytes_;
    if (keeps_row_) readings.emplace_back();
  }

  void AddCell(const CellView& cell) override {
    if (!keeps_row_) return;
    Reading& reading = readings.back();
    const bool is_optional = cell.family != KeyRow::kHeadFamily && cell.family != KeyRow::kOutboxFamily;
    if (is_optional && bytes_ - row_start_ >= row_bytes_max_) {
      reading.is_cut = true;
      return;
    }
    bytes_ += kCellBytes + cell.qualifier.size() + cell.value.size();
    reading.key.Load(cell);
  }

  void EndRow(bool /*more*/) override {}
  void MissingRow() override { BeginRow({}); }

  [[nodiscard]] size_t bytes() const { return bytes_; }

  std::vector<Reading> readings;

 private:
  size_t row_bytes_max_;
  size_t bytes_ = 0;
  size_t row_start_ = 0;
  bool keeps_row_ = false;
};

class PageSink final : public RowSink {
 public:
  explicit PageSink(RowScan::Take take) : take_(take) {}

  void BeginRow(std::string_view key) override { last_row = key; }
  void AddCell(const CellView& cell) override {
    take_(last_row, cell);
    ++rows;
    bytes += last_row.size();
    is_full = bytes >= kBatchBytes;
  }
  void EndRow(bool /*more*/) override {}

  std::string last_row;
  size_t rows = 0;
  size_t bytes = 0;

 private:
  RowScan::Take take_;
};

}  // namespace

Task<std::vector<Reading>> ReadRows(KeyStore& keys, std::span<const Get> gets, size_t row_bytes_max) {
  ReadingSink sink(row_bytes_max);
  // The engine reads all that it is asked for, so it is asked for more only as the rows prove small.
  for (size_t count = kFirstGets; !gets.empty() && sink.bytes() < kBatchBytes;) {
    const std::span<const Get> slice = gets.first(std::min(count, gets.size()));
    co_await keys.engine().Read(keys.table(), slice, sink);
    gets = gets.subspan(slice.size());
    const size_t bytes_each = 1 + (sink.bytes() / sink.readings.size());
    count = std::min(count * kFirstGets, 1 + (kBatchBytes / bytes_each));
  }
  co_return std::move(sink.readings);
}

std::shared_ptr<const Selection> HeadAndOutbox() {
  auto selection = std::make_shared<Selection>();
  selection->columns = KeyStore::HeadColumn();
  selection->columns.Add(KeyRow::kOutboxFamily, KeyRow::kHeadQualifier);
  return selection;
}

std::shared_ptr<const Selection> HeadAnd(std::string_view family, const std::string& first, size_t count) {
  auto selection = std::make_shared<Selection>(*HeadAndOutbox());
  selection->columns.Add(family);
  selection->family_limit = static_cast<int64_t>(count);
  if (!first.empty())
    selection->filter = std::make_shared<const Filter>(filters::ColumnRange{{first, true, {}, false}});
  return selection;
}

std::string EndOfEntries(const Reading& reading, size_t count) {
  const crdt::Entries& entries = reading.key.state.entries;
  const bool may_have_more = reading.is_cut || entries.size() - entries.count("") >= count;
  return may_have_more ? entries.rbegin()->first + '\0' : "";
}

size_t NextCount(const Reading& reading, size_t count, size_t count_max) {
  return std::min(count_max, reading.is_cut ? reading.key.state.entries.size() : count * 2);
}

RowScan::RowScan(const Context& context, std::string_view family, KeyRange range)
    : context_(context), family_(family), range_(std::move(range)) {}

Task<bool> RowScan::NextPage(size_t rows_max, Take take) {
  if (done_) co_return false;
  co_await Yield();
  context_.scheduler.ThrowIfStopped();
  Scan scan{.range = range_, .selection = {}, .row_limit = static_cast<int64_t>(rows_max)};
  scan.selection.columns.Add(family_);
  scan.selection.family_limit = 1;
  scan.selection.cache_blocks = false;
  PageSink sink(take);
  sink.is_abandoned = [this] { return context_.scheduler.is_stopped(); };
  const std::unique_ptr<Scanner> scanner =
      co_await context_.keys.engine().OpenScanner(context_.keys.table(), std::move(scan));
  co_await scanner->Fetch(static_cast<int64_t>(rows_max), sink);
  range_.low = sink.last_row + '\0';
  done_ = (sink.rows < rows_max && sink.bytes < kBatchBytes) || range_.empty();
  co_return sink.rows != 0;
}

Task<std::vector<std::string>> RowScan::NextRows(size_t rows_max) {
  std::vector<std::string> rows;
  const auto keep = [&rows](std::string_view row, const CellView& /*cell*/) { rows.emplace_back(row); };
  co_await NextPage(rows_max, keep);
  co_return rows;
}

}  // namespace cellar::sites
