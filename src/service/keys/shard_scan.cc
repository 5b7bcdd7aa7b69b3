#include "service/keys/shard_scan.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/yield.h"
#include "service/keys/key_name.h"

namespace cellar {
namespace {

constexpr size_t kShardBytesMax = 32 * kKiB;
// A slow reader keeps a name for each shard, and any prefix of it will do.
constexpr size_t kNextBytesMax = 256;

// Gathers one shard's rows, up to the name at which another shard was cut short.
class ShardSink final : public RowSink {
 public:
  ShardSink(const ShardScan::Rows& rows, const std::optional<std::string>& last, std::vector<ShardScan::Row>& page)
      : rows_(rows), last_(last), page_(page) {}

  void BeginRow(std::string_view key) override {
    const std::string_view name = key.substr(1 + rows_.prefix.size());
    is_full = is_past_ = last_ && name > *last_;
    reached_ = name;
    if (is_past_) return;
    page_.push_back({std::string(name), key.front()});
    ++count_;
    bytes_ += sizeof(ShardScan::Row) + key.size();
  }

  void AddCell(const CellView& cell) override {
    if (is_past_) return;
    if (std::optional<Cell> kept = rows_.keep(cell)) {
      bytes_ += sizeof(Cell) + kept->value.size();
      page_.back().cells.push_back(std::move(*kept));
    }
    // No sooner, or the row would end before its first cell and be taken for empty.
    is_full = bytes_ >= kShardBytesMax;
  }

  void EndRow(bool /*more*/) override {}

  [[nodiscard]] bool WasCutShort(int64_t rows_max) const { return !is_past_ && (is_full || count_ == rows_max); }
  // The last name that it met, unless that was the shard's last and is in the page.
  [[nodiscard]] std::optional<std::string> Reached(int64_t rows_max) const {
    return is_past_ || WasCutShort(rows_max) ? std::optional(reached_) : std::nullopt;
  }

 private:
  const ShardScan::Rows& rows_;
  const std::optional<std::string>& last_;
  std::vector<ShardScan::Row>& page_;
  std::string reached_;
  int64_t count_ = 0;
  size_t bytes_ = 0;
  bool is_past_ = false;
};

}  // namespace

ShardScan::ShardScan(Engine& engine, Rows rows) : engine_(engine), rows_(std::move(rows)), done_(rows_.names.empty()) {
  ForgetShards();
}

void ShardScan::ForgetShards() {
  shards_.clear();
  for (int shard = 0; shard < kShards; ++shard) {
    if (rows_.shard.value_or(shard) == shard) shards_.push_back({static_cast<char>(shard)});
  }
}

size_t ShardScan::memory_bytes() const { return shards_.size() * kShardBytesMax * 4; }

void ShardScan::MoveTo(std::string name) {
  if (done_ || name < rows_.names.low) ForgetShards();
  rows_.names.low = std::move(name);
  done_ = rows_.names.empty();
}

Scan ShardScan::ScanOf(const Shard& shard, int64_t rows_max) const {
  const std::string prefix = shard.number + rows_.prefix;
  Scan scan;
  scan.range = {prefix + std::max(rows_.names.low, *shard.next),
                rows_.names.high.empty() ? PrefixEnd(prefix) : prefix + rows_.names.high};
  scan.selection.columns = rows_.columns;
  scan.row_limit = rows_max;
  return scan;
}

void ShardScan::EndPage(std::vector<Row>& page, const std::string& last) {
  for (; page.back().name > last; page.pop_back()) {
    std::ranges::find(shards_, page.back().shard, &Shard::number)->next = std::move(page.back().name);
  }
  std::erase_if(shards_, [](const Shard& shard) { return !shard.next; });
  for (Shard& shard : shards_) shard.next = shard.next->substr(0, kNextBytesMax);
  std::ranges::sort(shards_, {}, &Shard::next);
  MoveTo(last + '\0');
}

Task<std::vector<ShardScan::Row>> ShardScan::NextPage(int64_t rows_max) {
  std::vector<Row> page;
  if (done_) co_return page;
  // Opened together, they wait for the same sync.
  std::vector<std::unique_ptr<Scanner>> scanners;
  for (const Shard& shard : shards_) {
    Scan scan = ScanOf(shard, rows_max);
    std::unique_ptr<Scanner> scanner = co_await engine_.OpenScanner(rows_.table, std::move(scan));
    scanners.push_back(std::move(scanner));
  }
  // Every shard has been read up to this name.
  std::optional<std::string> last;
  for (size_t index = 0; index < scanners.size(); ++index) {
    if (last && shards_[index].next > last) break;
    ShardSink sink(rows_, last, page);
    co_await scanners[index]->Fetch(rows_max, sink);
    shards_[index].next = sink.Reached(rows_max);
    if (sink.WasCutShort(rows_max)) last = page.back().name;
  }
  std::ranges::sort(page, {}, &Row::name);
  done_ = !last;
  if (last) {
    EndPage(page, *last);
    co_await Yield();
  }
  std::erase_if(page, [](const Row& row) { return row.cells.empty(); });
  co_return page;
}

}  // namespace cellar
