#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/cell.h"
#include "model/read.h"
#include "model/token.h"

namespace cellar {

// From weakest to strongest. The last two differ only on HBase, whose own sync does not wait for the disk.
enum class Durability : uint8_t { kAsync, kTableDefault, kSync, kForcedSync };

enum class ChangeKind : uint8_t {
  kPut,
  kIncrement,
  kAppend,
  kReplace,  // An increment whose result is given: it is stamped to follow the newest version, and keeps its TTL.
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

  // Whether its result depends on, or is stamped to follow, the newest version.
  [[nodiscard]] bool accumulates() const { return kind != ChangeKind::kPut && !is_delete(); }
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

struct Decision {
  std::vector<Change> changes{};
  // For the caller, and for every retry that carries the same token. Keep it small.
  std::string reply{};
};

// Decides a row's changes from the newest versions of the columns that were asked for. It may run more than once,
// on any thread; only the last run takes effect. Whatever it throws reaches the caller, with nothing written.
using UpdateFunction = std::function<Decision(const std::vector<Cell>& current)>;

struct Decider {
  ColumnSet columns;
  UpdateFunction function;
};

// An atomic change to one row. The changes apply in order, and each sees the ones before it.
struct RowWrite {
  std::string row;
  std::vector<Change> changes{};
  std::optional<Condition> condition{};
  Durability durability = Durability::kTableDefault;
  // The writes after it are then not tried, and have no results.
  bool failure_ends_batch = false;
  // Whether the result has the cells of increments and appends. A token's record then holds them too.
  bool returns_cells = true;
  std::optional<Token> token{};
  // If set, it gives the changes, and `changes` is empty.
  std::shared_ptr<const Decider> decider{};
};

struct WriteResult {
  // False if the condition did not hold, the decider changed nothing, or the write failed.
  bool applied = false;
  // What the increments and appends left, in column order.
  std::vector<Cell> cells{};
  std::exception_ptr failure{};
  std::string reply{};  // The decider's.
  // The token had been used: nothing was done, and this is the first attempt's result.
  bool replayed = false;
};

// These give writes that are otherwise complete, and have no decider, the token that their call carries, if any.
// Writes that share one stop at the first failure, so that a misused token writes none of them.
void AttachToken(std::optional<std::string_view> text, std::span<RowWrite> writes);
inline void AttachToken(std::optional<std::string_view> text, RowWrite& write) { AttachToken(text, {&write, 1}); }

// A timestamp as HBase's clients send it, where the largest number means "now".
inline std::optional<Timestamp> NamedTimestamp(Timestamp timestamp) {
  return timestamp == kEndOfTime ? std::nullopt : std::optional(timestamp);
}

// The cell lifetime that a mutation's attributes ask for. Throws kInvalidArgument if it is malformed.
std::optional<int64_t> CellTtl(const std::map<std::string, std::string>& attributes);

// The number in a stored 8-byte counter. Throws kRefused for any other value.
int64_t CounterOf(const Column& column, std::string_view value);
// The counter, or zero, plus the amount. It wraps. Throws as CounterOf().
std::string Incremented(const Column& column, std::optional<std::string_view> counter, std::string_view amount);

// These throw kInvalidArgument or kTooLarge for what no table could accept.
void ValidateValueSize(const Column& column, size_t bytes);
void Validate(const Change& change);
void Validate(const RowWrite& write);

std::string Quoted(const Column& column);

}  // namespace cellar
