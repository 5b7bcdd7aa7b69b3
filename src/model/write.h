#pragma once

#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/cell.h"

namespace cellar {

enum class Durability : uint8_t { kAsync, kTableDefault, kSync };  // From weakest to strongest.

enum class ChangeKind : uint8_t {
  kPut,
  kIncrement,
  kAppend,
  kDeleteVersion,
  kDeleteColumn,
  kDeleteFamilyVersion,
  kDeleteFamily,
  kDeleteRow,
};

// One part of a write. docs/data-model.md says what each kind does.
struct Change {
  ChangeKind kind = ChangeKind::kPut;
  Column column{};
  std::string value{};                   // For an increment, the amount as a counter.
  std::optional<Timestamp> timestamp{};  // Absent when the server picks it.
  std::optional<int64_t> ttl_ms{};

  [[nodiscard]] bool is_delete() const { return kind >= ChangeKind::kDeleteVersion; }
};

enum class CompareOp : uint8_t { kLess, kLessOrEqual, kEqual, kNotEqual, kGreaterOrEqual, kGreater };

// Whether `left op right` holds, given the sign of left minus right.
bool Satisfies(CompareOp op, int comparison);

// Tests `given op stored` on a column's newest version.
struct Condition {
  Column column;
  CompareOp op = CompareOp::kEqual;
  std::string given;

  [[nodiscard]] bool Holds(std::optional<std::string_view> stored) const;
};

// An atomic change to one row. The changes apply in order, and each sees the ones before it.
struct RowWrite {
  std::string row;
  std::vector<Change> changes{};
  std::optional<Condition> condition{};
  Durability durability = Durability::kTableDefault;
  // The writes after it are then not tried, and have no results.
  bool failure_ends_batch = false;
};

struct WriteResult {
  // False if the condition did not hold, or the write failed.
  bool applied = false;
  // What the increments and appends left, in column order.
  std::vector<Cell> cells;
  std::exception_ptr failure;
};

// A timestamp as HBase's clients send it, where the largest number means "now".
inline std::optional<Timestamp> NamedTimestamp(Timestamp timestamp) {
  return timestamp == kEndOfTime ? std::nullopt : std::optional(timestamp);
}

// The cell lifetime that a mutation's attributes ask for. Throws kInvalidArgument if it is malformed.
std::optional<int64_t> CellTtl(const std::map<std::string, std::string>& attributes);

// These throw kInvalidArgument or kTooLarge for what no table could accept.
void ValidateValueSize(const Column& column, size_t bytes);
void Validate(const Change& change);
void Validate(const RowWrite& write);

std::string Quoted(const Column& column);

}  // namespace cellar
