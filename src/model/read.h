#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "model/cell.h"

namespace cellar {

struct Filter;

constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

// To HBase's clients, zero and less mean no limit.
inline int64_t LimitIfPositive(int64_t limit) { return limit > 0 ? limit : kUnlimited; }

// Includes `min` and excludes `max`.
struct TimeRange {
  Timestamp min = 0;
  Timestamp max = kEndOfTime;

  // Throws kInvalidArgument if no cell can have that timestamp.
  static TimeRange At(Timestamp timestamp);
};

// A union of whole families and single columns. An empty set stands for every column.
class ColumnSet {
 public:
  // Empty for a whole family.
  using Qualifiers = std::set<std::string, std::less<>>;
  using Families = std::map<std::string, Qualifiers, std::less<>>;

  // Adds one column, or without a qualifier the whole family.
  void Add(std::string_view family, std::optional<std::string_view> qualifier = std::nullopt);

  [[nodiscard]] const Families& families() const { return families_; }

 private:
  Families families_;
};

// Which cells of a row a read returns.
struct Selection {
  ColumnSet columns;
  TimeRange time_range;
  std::map<std::string, TimeRange, std::less<>> family_time_ranges;  // These replace `time_range`.
  // Null for none. It sees every version in the columns and time range; the limits below count what it keeps.
  std::shared_ptr<const Filter> filter;
  int64_t max_versions = 1;
  // Cells to pass over, and then to return, in each family.
  int64_t family_offset = 0;
  int64_t family_limit = kUnlimited;
  bool cache_blocks = true;
  // Without this the filter is shown every cell. The result is the same, and tests check that it is.
  bool filter_seeks = true;
};

struct Get {
  std::string row;
  // Never null. Shared, as one call can ask for the same many columns of many rows.
  std::shared_ptr<const Selection> selection;
  // The row arrives without cells, if it has any to return.
  bool existence_only = false;
};

// Rows in [low, high). An empty `high` is the end of the table.
struct KeyRange {
  std::string low;
  std::string high;

  // HBase's bounds: `start` is inclusive and `stop` exclusive in the scan's direction, an empty one is open, and
  // equal ones mean that row.
  static KeyRange OfScan(std::string start, std::string stop, bool reversed);
  static KeyRange OfPrefix(const std::string& prefix);

  [[nodiscard]] bool empty() const { return !high.empty() && low >= high; }
};

struct Scan {
  KeyRange range;
  bool reversed = false;
  Selection selection;
  // A row with more cells than this arrives in pieces.
  int64_t piece_cells = kUnlimited;
  // Counts whole rows.
  int64_t row_limit = kUnlimited;
};

// Receives the rows of a read as they are found, so that nothing need hold them. Cells come by family, then
// qualifier, then newest first. Calls may come from any thread, one at a time.
class RowSink {
 public:
  virtual ~RowSink() = default;

  virtual void BeginRow(std::string_view key) = 0;
  virtual void AddCell(const CellView& cell) = 0;
  // `more` says that another piece of the same row follows.
  virtual void EndRow(bool more) = 0;
  // A get found nothing.
  virtual void MissingRow() {}

  // A long read asks this now and then, on its own executor, and fails with kUnavailable if it says yes.
  std::function<bool()> is_abandoned = [] { return false; };
  // Set during a scanner's fetch, this ends the piece and the fetch. The next fetch carries on from there.
  bool is_full = false;
};

// These throw kInvalidArgument or kTooLarge for what no table could accept.
void ValidateRowKey(std::string_view row);
void ValidateTimestamp(Timestamp timestamp);
void Validate(const Get& get);
void Validate(const Scan& scan);

}  // namespace cellar
