#include "service/keys/shard_scan.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/yield.h"
#include "service/keys/key_name.h"

namespace cellar {
namespace {

constexpr size_t kShardBytesMax = 32 * kKiB;

// Gathers one shard's rows, up to the name at which another shard was cut short.
class ShardSink final : public RowSink {
 public:
  ShardSink(const ShardScan::Rows& rows, const std::optional<std::string>& last, std::vector<ShardScan::Row>& page)
      : rows_(rows), last_(last), page_(page) {}

  void BeginRow(std::string_view key) override {
    const std::string_view name = key.substr(1 + rows_.prefix.size());
    is_full = is_past_ = last_ && name > *last_;
    if (is_past_) return;
    page_.push_back({std::string(name), key.front()});
    ++count_;
    Spend(sizeof(ShardScan::Row) + key.size());
  }

  void AddCell(const CellView& cell) override {
    if (is_past_) return;
    if (std::optional<Cell> kept = rows_.keep(cell)) {
      Spend(sizeof(Cell) + kept->value.size());
      page_.back().cells.push_back(std::move(*kept));
    }
  }

  void EndRow(bool /*more*/) override {}

  [[nodiscard]] bool WasCutShort(int64_t rows_max) const { return !is_past_ && (is_full || count_ == rows_max); }

 private:
  void Spend(size_t bytes) { is_full = (bytes_ += bytes) >= kShardBytesMax; }

  const ShardScan::Rows& rows_;
  const std::optional<std::string>& last_;
  std::vector<ShardScan::Row>& page_;
  int64_t count_ = 0;
  size_t bytes_ = 0;
  bool is_past_ = false;
};

}  // namespace

ShardScan::ShardScan(Engine& engine, Rows rows) : engine_(engine), rows_(std::move(rows)), done_(rows_.names.empty()) {
  for (int shard = 0; shard < kShards; ++shard) {
    if (rows_.shard.value_or(shard) == shard) shards_.push_back(static_cast<char>(shard));
  }
}

size_t ShardScan::memory_bytes() const { return shards_.size() * kShardBytesMax * 4; }

void ShardScan::MoveTo(std::string name) {
  rows_.names.low = std::move(name);
  done_ = rows_.names.empty();
}

Scan ShardScan::ScanOf(char shard, int64_t rows_max) const {
  const std::string prefix = shard + rows_.prefix;
  Scan scan;
  scan.range = {prefix + rows_.names.low, rows_.names.high.empty() ? PrefixEnd(prefix) : prefix + rows_.names.high};
  scan.selection.columns = rows_.columns;
  scan.row_limit = rows_max;
  return scan;
}

Task<std::vector<ShardScan::Row>> ShardScan::NextPage(int64_t rows_max) {
  std::vector<Row> page;
  if (done_) co_return page;
  // Opened together, they wait for the same sync.
  std::vector<std::unique_ptr<Scanner>> scanners;
  for (const char shard : shards_) {
    Scan scan = ScanOf(shard, rows_max);
    std::unique_ptr<Scanner> scanner = co_await engine_.OpenScanner(rows_.table, std::move(scan));
    scanners.push_back(std::move(scanner));
  }
  // Every shard has been read up to this name.
  std::optional<std::string> last;
  size_t shortest = 0;
  for (size_t index = 0; index < scanners.size(); ++index) {
    ShardSink sink(rows_, last, page);
    co_await scanners[index]->Fetch(rows_max, sink);
    if (!sink.WasCutShort(rows_max)) continue;
    last = page.back().name;
    shortest = index;
  }
  std::swap(shards_.front(), shards_[shortest]);
  std::erase_if(page, [&last](const Row& row) { return row.cells.empty() || (last && row.name > *last); });
  std::ranges::sort(page, {}, &Row::name);
  done_ = !last;
  if (last) {
    MoveTo(*last + '\0');
    co_await Yield();
  }
  co_return page;
}

}  // namespace cellar
