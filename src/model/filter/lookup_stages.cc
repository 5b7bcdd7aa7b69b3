// The stages that look at one column before they judge the row's cells.

#include <algorithm>
#include <functional>

#include "base/error.h"
#include "model/filter/limits.h"
#include "model/filter/row_walk.h"
#include "model/filter/stages.h"

namespace cellar::filters {
namespace {

class Lookup : public Stage {
 public:
  void BeginRow(const RowStart& /*row*/) final {
    progress_ = Progress::kNotStarted;
    Forget();
  }

  void Prepare(RowWalk& walk) final {
    if (std::exchange(progress_, Progress::kReading) == Progress::kNotStarted) walk.Rewind();
    while (const Candidate* cell = walk.Peek()) {
      const Gap gap = GapToColumn(*cell, column_);
      const bool is_version = gap.reach == Reach::kNone;
      walk.ChargeForCell({.fixed = kCellCost, .per_value_byte = is_version && test_ ? test_->CostPerByte() : 0});
      if (is_version && !Note(*cell, !test_ || cell->ValuePasses(*test_))) break;
      walk.Pass(gap);
    }
    progress_ = Progress::kDone;
  }

  Verdict Offer(const Candidate& cell) final { return KeepIf(Keeps(cell) && !Excludes(cell)); }

  [[nodiscard]] Gap GapAfter(const Candidate* cell) const final {
    if (progress_ == Progress::kDone && DropsRow()) return {Reach::kRow};
    return {cell && Excludes(*cell) ? Reach::kColumn : Reach::kNone};
  }

 protected:
  // With no test, every version passes.
  Lookup(const Column& column, const Comparison* test, bool exclude_column)
      : column_(column), test_(test), exclude_column_(exclude_column) {}

 private:
  enum class Progress : uint8_t { kNotStarted, kReading, kDone };
  static constexpr size_t kCellCost = 16;

  virtual void Forget() = 0;
  // Is given the column's versions, newest first, for as long as it returns true.
  virtual bool Note(const Candidate& version, bool passes) = 0;
  [[nodiscard]] virtual bool DropsRow() const = 0;
  [[nodiscard]] virtual bool Keeps(const Candidate& cell) const = 0;

  [[nodiscard]] bool Excludes(const Candidate& cell) const { return exclude_column_ && IsIn(cell, column_); }

  const Column& column_;
  const Comparison* test_;
  bool exclude_column_;
  Progress progress_ = Progress::kNotStarted;
};

class ByColumnValue final : public Lookup {
 public:
  explicit ByColumnValue(const SingleColumnValue& filter)
      : Lookup(filter.column, &filter.value, filter.exclude_column), filter_(filter) {}

 private:
  void Forget() override { passes_ = !filter_.drop_if_missing; }

  bool Note(const Candidate& /*version*/, bool passes) override {
    passes_ = passes;
    return !passes && !filter_.newest_only;
  }

  [[nodiscard]] bool DropsRow() const override { return !passes_; }
  [[nodiscard]] bool Keeps(const Candidate& /*cell*/) const override { return passes_; }

  const SingleColumnValue& filter_;
  bool passes_ = false;
};

class ByColumnTimestamps final : public Lookup {
 public:
  explicit ByColumnTimestamps(const DependentColumn& filter)
      : Lookup(filter.column, filter.value ? &*filter.value : nullptr, filter.exclude_column) {}

 private:
  void Forget() override { newest_first_.clear(); }

  bool Note(const Candidate& version, bool passes) override {
    if (!passes) return true;
    if (newest_first_.size() == kDependentVersionsMax) {
      throw Error(Code::kTooLarge, "a DependentColumnFilter found more than {} versions of {}; narrow the time range",
                  kDependentVersionsMax, Quoted(version.qualifier));
    }
    newest_first_.push_back(version.timestamp);
    return true;
  }

  [[nodiscard]] bool DropsRow() const override { return newest_first_.empty(); }

  [[nodiscard]] bool Keeps(const Candidate& cell) const override {
    return std::ranges::binary_search(newest_first_, cell.timestamp, std::greater());
  }

  std::vector<Timestamp> newest_first_;
};

}  // namespace

StagePointer StageOf(const SingleColumnValue& test) { return std::make_unique<ByColumnValue>(test); }
StagePointer StageOf(const DependentColumn& test) { return std::make_unique<ByColumnTimestamps>(test); }

}  // namespace cellar::filters
