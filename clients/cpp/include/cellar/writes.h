// What writes ask for and return.

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cellar/reads.h"

namespace cellar::inline client {

struct ColumnValue {
  Column column;
  std::string value;
  std::optional<int64_t> timestamp{};  // Otherwise the write's. Only for puts.
};

struct RowValues {
  std::string row;
  std::vector<ColumnValue> values;
  std::optional<std::chrono::milliseconds> ttl{};  // Otherwise the write's.
};

struct ColumnAmount {
  Column column;
  int64_t amount = 1;
};

// What a delete removes: every version, up to the write's timestamp. An empty list is refused, not taken for the row.
struct WholeRow {};
struct Families {
  std::vector<std::string> names;
};
struct Columns {
  std::vector<Column> columns;
};
// Or just one version.
struct Version {
  Column column;
  int64_t timestamp = 0;
};
using Deletion = std::variant<WholeRow, Families, Columns, Version>;

// One step of an atomic change to a row.
using Change = std::variant<ColumnValue, Deletion>;

enum class Compare : uint8_t { kLess, kLessOrEqual, kEqual, kNotEqual, kGreaterOrEqual, kGreater };

// Holds if `the column's newest value  compare  value`, as unsigned bytes. (HBase's own API has them the other way
// round.) A missing cell fails every comparison with a value. With no value, or an empty one, kEqual means that the
// cell is missing or empty, kNotEqual means that it is neither, and the others are refused.
struct Condition {
  Column column;
  Compare compare = Compare::kEqual;
  std::optional<std::string> value{};
};

enum class Durability : uint8_t {
  kTableDefault,
  kAsync,  // Acknowledged before it is on disk.
  kSync,
};

struct WriteOptions {
  Durability durability = Durability::kTableDefault;
  std::optional<int64_t> timestamp{};              // Otherwise the server's clock. Only for puts and deletes.
  std::optional<std::chrono::milliseconds> ttl{};  // Of the cells written.
};

enum class CounterFormat : uint8_t {
  kInt64,  // As EncodeInt64Value.
  kDecimalText,
};

// Both ends are included.
struct Bounds {
  std::optional<int64_t> min{};
  std::optional<int64_t> max{};
  CounterFormat format = CounterFormat::kInt64;
};

struct BoundedResult {
  bool applied = false;
  int64_t value = 0;  // The new value if it applied, and otherwise the unchanged one.
};

}  // namespace cellar::inline client
