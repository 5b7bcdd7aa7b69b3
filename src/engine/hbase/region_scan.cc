#include "engine/hbase/region_scan.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "engine/hbase/read_plan.h"
#include "model/filter/key_set.h"
#include "model/limits.h"

namespace cellar::hbase {
namespace {

// HBase counts the cells' size in its own memory, which for small ones is about twice what it sends.
constexpr size_t kPageBytes = 2 * kMiB;
const KeyRange kNoRows{{'\0'}, {'\0'}};

Detached Close(Cluster& cluster, net::Address server, uint64_t scanner_id) {
  pb::ScanRequest close;
  close.set_scanner_id(scanner_id);
  close.set_close(true);
  try {
    pb::Empty nothing;
    const Request request{"Scan", close, cluster.NewDeadline()};
    co_await cluster.connections().Call(server, Service::kData, request, nothing);
  } catch (const Error& error) {
    spdlog::debug("a scanner is left to expire: {}", error.what());
  }
}

// A bound just after a row is sent as that row: it may be too long for a key, and one row can be read as a get is.
bool IsJustAfterRow(std::string_view bound) {
  return bound.size() > kRowKeyBytesMax || (bound.size() > 1 && bound.ends_with('\0'));
}
std::string RowOf(std::string_view bound) {
  return std::string(bound.substr(0, std::min(bound.size() - IsJustAfterRow(bound), kRowKeyBytesMax)));
}

std::string_view LastRowOf(std::string_view block) {
  std::string_view last;
  while (!block.empty()) last = TakeCells(block, 1);
  return FirstRowOf(last);
}

size_t OffsetOfRow(std::string_view block, std::string_view row) {
  std::string_view rest = block;
  while (FirstRowOf(rest) != row) TakeRow(rest);
  return block.size() - rest.size();
}

}  // namespace

RegionScan::RegionScan(Cluster& cluster, TablePointer table, pb::Scan scan, std::vector<KeyRange> ranges,
                       std::optional<size_t> whole_row_bytes_max)
    : cluster_(cluster),
      table_(std::move(table)),
      scan_(std::move(scan)),
      ranges_(std::move(ranges)),
      whole_row_bytes_max_(whole_row_bytes_max) {
  scan_.set_page_bytes(kPageBytes);
  if (scan_.reversed()) std::ranges::reverse(ranges_);
  if (!ranges_.empty()) left_ = ranges_.front();
}

Task<RegionScan::Page> RegionScan::Next(int64_t rows, bool are_last, Deadline deadline) {
  co_return co_await Persist(cluster_.loop(), deadline, [&] { return Attempt(rows, are_last, deadline); });
}

void RegionScan::WriteBounds(pb::Scan& scan) const {
  const bool includes_low = !IsJustAfterRow(left_.low);
  const bool includes_high = IsJustAfterRow(left_.high) || left_.high.empty();
  const bool reversed = scan.reversed();
  scan.set_start_row(RowOf(reversed ? left_.high : left_.low));
  scan.set_stop_row(RowOf(reversed ? left_.low : left_.high));
  scan.set_includes_start(reversed ? includes_high : includes_low);
  scan.set_includes_stop(reversed ? includes_low : includes_high);
}

Task<RegionScan::Page> RegionScan::Attempt(int64_t rows, bool are_last, Deadline deadline) {
  LocationPointer location = scanner_ ? scanner_->location : nullptr;
  const Place start = scan_.reversed() ? Place{left_.high, true} : Place{left_.low};
  // Even a scan of no rows fails on a missing table.
  if (!location) location = co_await cluster_.Locate(*table_, start, deadline);
  if (ranges_done_ == ranges_.size()) co_return Page{.ends_scan = true};

  pb::ScanRequest scan;
  if (scanner_) {
    scan.set_scanner_id(scanner_->id);
    scan.set_sequence(scanner_->sequence++);
  } else {
    SetRegionName(location->region.name, *scan.mutable_region());
    WriteBounds(*scan.mutable_scan() = scan_);
  }
  scan.set_rows(AsJavaInt(rows));
  if (are_last) scan.set_row_limit(AsJavaInt(rows));
  scan.set_takes_pieces(true);
  scan.set_takes_heartbeats(true);

  pb::ScanResponse response;
  Cells cells;
  try {
    Lease turn(cluster_.PageTurns(*location));
    co_await turn.WaitFor(1);
    Request request{"Scan", scan, deadline};
    // A filter that judges whole rows keeps the server from cutting them.
    request.reply_bytes_max = cluster_.options().held_row_bytes_max;
    cells = co_await cluster_.connections().Call(*location->server, Service::kData, request, response);
    if (!response.has_more_in_region()) throw Setback(Setback::Kind::kInterrupted, "HBase has closed the scanner");
  } catch (const Setback& setback) {
    if (setback.kind() != Setback::Kind::kBusy) table_->locations.Forget(location);
    RewindTo(std::nullopt);
    if (!cut_row_) throw;
    throw Error(Code::kUnavailable, "the scan was interrupted within row {}, part of which has been sent: {}",
                Quoted(*cut_row_), setback.what());
  }

  const bool stays_open = response.more() && response.more_in_region();
  if (!stays_open) {
    scanner_.reset();
  } else if (!scanner_) {
    scanner_ = {location, response.scanner_id()};
  }
  const bool is_in_row = response.is_piece().empty() ? cut_row_ || !held_.empty() : *response.is_piece().rbegin();
  // Having reached its limit of rows, the server may not have reached the end of the region, whatever it says.
  const bool reached_limit = !response.more() && (!cells.block.empty() || is_in_row);
  Page page = PageOf(std::move(cells), stays_open && is_in_row);
  if (!stays_open && !reached_limit) PassRegion(location->region);
  NextRangeIfDone();
  page.ends_scan = ranges_done_ == ranges_.size();
  co_return page;
}

// The start of a row is held back for as long as it can be, so that an interruption does no harm.
RegionScan::Page RegionScan::PageOf(Cells cells, bool may_end_in_piece) {
  if (!held_.empty()) {
    const bool only_goes_on = may_end_in_piece && (cells.block.empty() || LastRowOf(cells.block) == FirstRowOf(held_));
    held_ += cells.block;
    cells = only_goes_on ? Cells() : Cells::Owning(std::exchange(held_, {}));
  }
  if (may_end_in_piece && !cells.block.empty()) {
    const size_t whole_bytes = OffsetOfRow(cells.block, LastRowOf(cells.block));
    held_ = cells.block.substr(whole_bytes);
    cells.block = cells.block.substr(0, whole_bytes);
  }
  const bool cut_row_goes_on = cut_row_ && may_end_in_piece && (held_.empty() || FirstRowOf(held_) == *cut_row_);
  if (cut_row_ && !cut_row_goes_on) PassRow(*std::exchange(cut_row_, std::nullopt));
  if (!cells.block.empty()) {
    PassRow(LastRowOf(cells.block));
  } else if (held_.size() > whole_row_bytes_max_.value_or(held_.size())) {
    throw Error(
        Code::kTooLarge,
        "row {} has over {} bytes for a filter that the gateway evaluates; name fewer columns or raise --memory",
        Quoted(FirstRowOf(held_)), *whole_row_bytes_max_);
  } else if (!whole_row_bytes_max_ && !held_.empty() && (cut_row_ || held_.size() > kPageBytes)) {
    cut_row_ = FirstRowOf(held_);
    cells = Cells::Owning(std::exchange(held_, {}));
  }
  return {std::move(cells), !cut_row_};
}

void RegionScan::PassRow(std::string_view row) {
  if (scan_.reversed()) {
    left_.high = row;
  } else {
    left_.low.assign(row).push_back('\0');
  }
}

void RegionScan::PassRegion(const Region& region) {
  const std::string& edge = scan_.reversed() ? region.start_key : region.end_key;
  if (edge.empty()) {
    left_ = kNoRows;
  } else {
    (scan_.reversed() ? left_.high : left_.low) = edge;
  }
}

void RegionScan::NextRangeIfDone() {
  if (!left_.empty()) return;
  CloseScanner();
  if (++ranges_done_ < ranges_.size()) left_ = ranges_[ranges_done_];
}

void RegionScan::RewindTo(const std::optional<std::string>& row) {
  CloseScanner();
  std::string().swap(held_);
  if (!row) return;
  cut_row_.reset();
  ranges_done_ =
      std::ranges::find_if(ranges_, [&row](const KeyRange& range) { return Contains(range, *row); }) - ranges_.begin();
  if (ranges_done_ == ranges_.size()) ThrowMalformedReply("a row");
  left_ = ranges_[ranges_done_];
  if (scan_.reversed()) {
    left_.high = *row + '\0';
  } else {
    left_.low = *row;
  }
}

void RegionScan::CloseScanner() {
  if (const std::optional<OpenScanner> open = std::exchange(scanner_, std::nullopt)) {
    Close(cluster_, *open->location->server, open->id);
  }
}

}  // namespace cellar::hbase
