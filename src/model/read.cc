#include "model/read.h"

#include "base/bytes.h"
#include "base/error.h"
#include "model/filter/filter.h"
#include "model/limits.h"

namespace cellar {
namespace {

void ValidateKeyLength(size_t bytes) {
  if (bytes > kRowKeyBytesMax) {
    throw Error(Code::kTooLarge, "a row key is {} bytes, over the limit of {}", bytes, kRowKeyBytesMax);
  }
}

void Validate(const TimeRange& range) {
  if (range.min < 0 || range.max < range.min) {
    throw Error(Code::kInvalidArgument, "the time range from {} to {} is negative or runs backwards", range.min,
                range.max);
  }
}

void Validate(const Selection& selection) {
  Validate(selection.time_range);
  for (const auto& [family, range] : selection.family_time_ranges) Validate(range);
  if (selection.max_versions <= 0) {
    throw Error(Code::kInvalidArgument, "versions must be positive, not {}", selection.max_versions);
  }
}

}  // namespace

TimeRange TimeRange::At(Timestamp timestamp) {
  ValidateTimestamp(timestamp);
  return {timestamp, timestamp + 1};
}

void ColumnSet::Add(std::string_view family, std::optional<std::string_view> qualifier) {
  auto [entry, is_new] = families_.try_emplace(std::string(family));
  if (!qualifier) {
    entry->second.clear();
  } else if (is_new || !entry->second.empty()) {
    entry->second.emplace(*qualifier);
  }
}

KeyRange KeyRange::OfScan(std::string start, std::string stop, bool reversed) {
  ValidateKeyLength(std::max(start.size(), stop.size()));
  const auto just_after = [](const std::string& row) { return row.empty() ? row : row + '\0'; };
  if (start == stop) return {start, just_after(start)};
  if (reversed) return {just_after(stop), just_after(start)};
  return {std::move(start), std::move(stop)};
}

KeyRange KeyRange::OfPrefix(const std::string& prefix) {
  ValidateKeyLength(prefix.size());
  return {prefix, PrefixEnd(prefix)};
}

void ValidateRowKey(std::string_view row) {
  if (row.empty()) throw Error(Code::kInvalidArgument, "the row key is empty; it needs 1 to {} bytes", kRowKeyBytesMax);
  ValidateKeyLength(row.size());
}

void ValidateTimestamp(Timestamp timestamp) {
  if (timestamp < 0 || timestamp == kEndOfTime) {
    throw Error(Code::kInvalidArgument, "timestamp {} is outside 0 to {}", timestamp, kEndOfTime - 1);
  }
}

void Validate(const Get& get) {
  ValidateRowKey(get.row);
  Validate(*get.selection);
}

void Validate(const Scan& scan) {
  Validate(scan.selection);
  if (scan.piece_cells != kUnlimited && scan.selection.filter && NeedsWholeRows(*scan.selection.filter)) {
    throw Error(Code::kInvalidArgument, "a scan cannot have both a batch size and a filter that judges whole rows");
  }
}

}  // namespace cellar
