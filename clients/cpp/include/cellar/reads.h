// What reads ask for and return. Every string is any bytes. An option is sent if it is set, and only then.

#pragma once

#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cellar::inline client {

struct Column {
  std::string family;
  std::string qualifier;

  bool operator==(const Column&) const = default;
};

struct Cell {
  Column column;
  std::string value;
  int64_t timestamp = 0;                           // Milliseconds since 1970, unless the writer chose otherwise.
  std::optional<std::chrono::milliseconds> ttl{};  // Its own, from its timestamp. Only scans that ask are told.
};

struct Row {
  std::string key;
  std::vector<Cell> cells;  // By column, newest first. Empty if the row is absent.

  // The column's newest value among `cells`.
  [[nodiscard]] std::optional<std::string> Value(const Column& column) const;
};

struct TimeRange {
  int64_t start = 0;
  int64_t end = std::numeric_limits<int64_t>::max();  // Excluded.
};

// Each member has an initialiser so that compilers do not warn of those that a caller leaves out.
struct GetOptions {
  // With neither, the whole row.
  std::vector<std::string> families{};
  std::vector<Column> columns{};
  std::optional<int32_t> max_versions{};  // Otherwise one.
  std::optional<TimeRange> time_range{};
  std::optional<std::string> filter{};  // In HBase's filter language.
};

struct RowRequest {
  std::string row;
  GetOptions options{};
};

struct ScanOptions {
  // The scan goes from `start_row` and ends before `stop_row`, in either direction. An empty one is no bound.
  std::string start_row{};
  std::string stop_row{};
  // Narrows those bounds to the keys that start with this.
  std::string prefix{};
  bool reversed = false;
  std::optional<int64_t> limit{};  // Of rows.

  // As in GetOptions.
  std::vector<std::string> families{};
  std::vector<Column> columns{};
  std::optional<int32_t> max_versions{};
  std::optional<TimeRange> time_range{};
  std::optional<std::string> filter{};

  // Asks for Cell::ttl, which Cellar tells unless KeyOnlyFilter has emptied the cell.
  bool with_ttls = false;

  // How many rows are fetched, and held in memory, at a time.
  int32_t batch_rows = 256;
};

// Any bytes as one string of the filter language: "ValueFilter(=, " + QuoteForFilter("binary:" + name) + ")".
std::string QuoteForFilter(std::string_view bytes);

}  // namespace cellar::inline client
