#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/cell.h"
#include "model/filter/comparison.h"

namespace cellar {

struct Filter;

// The kinds of filter. Each is named after HBase's class and holds what that does, so that it can be sent on to HBase.
namespace filters {

// An empty bound leaves that end open.
struct Interval {
  std::string low;
  bool low_inclusive = true;
  std::string high;
  bool high_inclusive = false;
};

// These judge a row by its key or its place in the scan.
struct Row {
  Comparison key;
};
struct Prefix {
  std::string prefix;
};
struct InclusiveStop {
  std::string row;
};
struct MultiRowRange {
  std::vector<Interval> ranges;
};
// Throws kInvalidArgument for a range that runs backwards.
void Validate(const MultiRowRange& rows);

struct RandomRow {
  float chance = 0;
};
struct Page {
  int64_t rows = 0;
};

// These judge a cell by itself.
struct Family {
  Comparison family;
};
struct Qualifier {
  Comparison qualifier;
};
struct Value {
  Comparison value;
};
struct ColumnValue {
  Column column;
  Comparison value;
};
// ColumnPrefixFilter too. With no prefixes it keeps everything.
struct MultipleColumnPrefix {
  std::vector<std::string> prefixes;
};
struct ColumnRange {
  Interval qualifiers;
};
struct Timestamps {
  std::vector<Timestamp> timestamps;  // Sorted.
};
struct KeyOnly {
  bool length_as_value = false;
};

// These count the cells that reach them in a row.
struct FirstKeyOnly {};
// ColumnCountGetFilter too.
struct ColumnPagination {
  int32_t limit = 0;
  int32_t offset = 0;
};

// These judge by another column of the row.
struct SingleColumnValue {
  Column column;
  Comparison value;
  bool drop_if_missing = false;
  bool newest_only = true;
  bool exclude_column = false;  // SingleColumnValueExcludeFilter.
};
struct DependentColumn {
  Column column;
  bool exclude_column = false;
  std::optional<Comparison> value;
};

struct Combination {
  enum class Kind : uint8_t { kAnd, kOr, kSkip, kWhile };

  Kind kind = Kind::kAnd;
  // Exactly one for kSkip and kWhile. A list with none keeps everything.
  std::vector<Filter> members;
};

}  // namespace filters

// Which cells a read keeps; docs/filters.md gives the meaning. It holds no state, so reads on any threads can share it.
struct Filter {
  std::variant<filters::Row, filters::Prefix, filters::InclusiveStop, filters::MultiRowRange, filters::RandomRow,
               filters::Page, filters::Family, filters::Qualifier, filters::Value, filters::ColumnValue,
               filters::MultipleColumnPrefix, filters::ColumnRange, filters::Timestamps, filters::KeyOnly,
               filters::FirstKeyOnly, filters::ColumnPagination, filters::SingleColumnValue, filters::DependentColumn,
               filters::Combination>
      node;
  // Of all its patterns, which is the work that compiling them took. Only set at the root.
  size_t expanded_size = 0;
};

// Whether any part is one that HBase applies to whole rows, and so refuses in a scan that cuts rows into pieces.
bool NeedsWholeRows(const Filter& filter);

// The most memory that the filter and one read through it can take, roughly.
size_t EstimatedBytes(const Filter& filter);

}  // namespace cellar
