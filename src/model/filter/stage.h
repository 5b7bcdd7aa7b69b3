#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <string_view>

#include "model/cell.h"
#include "model/filter/limits.h"

// A read through a filter has a tree of stages, one for each part of the filter, which hold that read's state.
namespace cellar::filters {

// What becomes of a cell: it is dropped, or kept with its own value, with none, or with a length as its value.
enum class Verdict : uint8_t { kDrop, kKeep, kEmpty, kLength, kLengthOfEmpty, kLengthOfLength };

inline Verdict KeepIf(bool passes) { return passes ? Verdict::kKeep : Verdict::kDrop; }

// The effect of two verdicts in turn. The first must keep the cell.
inline Verdict Then(Verdict first, Verdict second) {
  if (second == Verdict::kKeep) return first;
  if (second != Verdict::kLength || first == Verdict::kKeep) return second;
  return first == Verdict::kEmpty ? Verdict::kLengthOfEmpty : Verdict::kLengthOfLength;
}

// A stretch that begins after some cell. A greater one reaches further.
struct Gap {
  enum class Reach : uint8_t { kNone, kColumn, kUpToQualifier, kFamily, kRow, kScan };

  Reach reach = Reach::kNone;
  std::string_view qualifier{};

  auto operator<=>(const Gap&) const = default;
};
using Reach = Gap::Reach;

struct Candidate : CellView {
  // Throws kTooLarge. Only the tests that reach a value count, so a large one that a filter passes over is no obstacle.
  [[nodiscard]] bool ValuePasses(const Comparison& test) const {
    FilterLimits::CheckTestCost(value_cost += test.CostPerByte() * value.size());
    return test.Passes(value);
  }

  int64_t column_number = 0;
  mutable size_t value_cost = 0;
};

struct RowStart {
  std::string_view key;
  int64_t rows_returned = 0;
};

// The work of asking stages about a row or a cell, in the unit of CandidateCells::Charge().
struct Cost {
  size_t fixed = 0;
  size_t per_key_byte = 0;
  size_t per_qualifier_byte = 0;
  size_t per_value_byte = 0;
};

class RowWalk;

// For each row a stage gets BeginRow(), then Prepare(), then an Offer() of each cell that reaches it.
class Stage {
 public:
  virtual ~Stage() = default;

  virtual void BeginRow(const RowStart& /*row*/) {}
  // Reads ahead in the row. If the walk throws, it is called again and carries on.
  virtual void Prepare(RowWalk& /*walk*/) {}
  virtual Verdict Offer(const Candidate& cell) = 0;
  // Forgets the offers made in this row.
  virtual void Restart() {}

  // The cells that it is sure to drop, and would be no different for not being offered. The gap begins after `cell`,
  // which it may or may not have been offered, or for null at the start of the row.
  [[nodiscard]] virtual Gap GapAfter(const Candidate* /*cell*/) const { return {}; }

  // How long an offer can affect later verdicts: kNone, kRow or kScan.
  [[nodiscard]] virtual Reach memory() const { return Reach::kNone; }
};

using StagePointer = std::unique_ptr<Stage>;

}  // namespace cellar::filters
