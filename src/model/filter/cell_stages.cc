// The stages that judge each cell as it comes.

#include <algorithm>

#include "model/filter/row_walk.h"
#include "model/filter/stages.h"

namespace cellar::filters {
namespace {

class ByFamily final : public Stage {
 public:
  explicit ByFamily(const Comparison& test) : test_(test) {}

  Verdict Offer(const Candidate& cell) override { return KeepIf(test_.Passes(cell.family)); }

  [[nodiscard]] Gap GapAfter(const Candidate* cell) const override {
    return {cell && !test_.Passes(cell->family) ? Reach::kFamily : Reach::kNone};
  }

 private:
  const Comparison& test_;
};

class ByQualifier final : public Stage {
 public:
  ByQualifier(KeySet qualifiers, const Comparison* test) : qualifiers_(std::move(qualifiers)), test_(test) {}

  Verdict Offer(const Candidate& cell) override { return KeepIf(GapAfter(&cell).reach == Reach::kNone); }

  [[nodiscard]] Gap GapAfter(const Candidate* cell) const override {
    if (!cell) return {};
    const KeyRange* range = qualifiers_.Find(cell->qualifier);
    if (!range) return {Reach::kFamily};
    if (cell->qualifier < range->low) return {Reach::kUpToQualifier, range->low};
    return {!test_ || test_->Passes(cell->qualifier) ? Reach::kNone : Reach::kColumn};
  }

 private:
  KeySet qualifiers_;
  const Comparison* test_;
};

class ByValue final : public Stage {
 public:
  // A null column is any.
  ByValue(const Column* column, const Comparison& test) : column_(column), test_(test) {}

  Verdict Offer(const Candidate& cell) override {
    return KeepIf((!column_ || IsIn(cell, *column_)) && cell.ValuePasses(test_));
  }

  [[nodiscard]] Gap GapAfter(const Candidate* cell) const override {
    return cell && column_ ? GapToColumn(*cell, *column_) : Gap{};
  }

 private:
  const Column* column_;
  const Comparison& test_;
};

class ByTimestamp final : public Stage {
 public:
  explicit ByTimestamp(const std::vector<Timestamp>& sorted) : sorted_(sorted) {}

  Verdict Offer(const Candidate& cell) override { return KeepIf(std::ranges::binary_search(sorted_, cell.timestamp)); }

  [[nodiscard]] Gap GapAfter(const Candidate* cell) const override {
    if (sorted_.empty()) return {Reach::kScan};
    return {cell && cell->timestamp <= sorted_.front() ? Reach::kColumn : Reach::kNone};
  }

 private:
  const std::vector<Timestamp>& sorted_;
};

class WithoutValue final : public Stage {
 public:
  explicit WithoutValue(Verdict verdict) : verdict_(verdict) {}

  Verdict Offer(const Candidate& /*cell*/) override { return verdict_; }

 private:
  Verdict verdict_;
};

// Keeps the first cell offered of each column numbered from `first` up to `end`.
class ByPlace final : public Stage {
 public:
  ByPlace(int64_t first, int64_t end) : first_(first), end_(end) {}

  void BeginRow(const RowStart& /*row*/) override { Restart(); }
  void Restart() override { columns_ = 0; }

  Verdict Offer(const Candidate& cell) override {
    if (HasCounted(cell)) return Verdict::kDrop;
    last_column_ = cell.column_number;
    ++columns_;
    return KeepIf(columns_ > first_ && columns_ <= end_);
  }

  [[nodiscard]] Gap GapAfter(const Candidate* cell) const override {
    if (first_ == end_) return {Reach::kScan};
    if (columns_ >= end_) return {Reach::kRow};
    return {cell && HasCounted(*cell) ? Reach::kColumn : Reach::kNone};
  }

  [[nodiscard]] Reach memory() const override { return Reach::kRow; }

 private:
  [[nodiscard]] bool HasCounted(const Candidate& cell) const {
    return columns_ > 0 && cell.column_number == last_column_;
  }

  int64_t first_;
  int64_t end_;
  int64_t columns_ = 0;
  int64_t last_column_ = 0;
};

}  // namespace

StagePointer QualifierStage(KeySet qualifiers, const Comparison* test) {
  return std::make_unique<ByQualifier>(std::move(qualifiers), test);
}

StagePointer StageOf(const Family& family) { return std::make_unique<ByFamily>(family.family); }
StagePointer StageOf(const Value& value) { return std::make_unique<ByValue>(nullptr, value.value); }
StagePointer StageOf(const ColumnValue& test) { return std::make_unique<ByValue>(&test.column, test.value); }
StagePointer StageOf(const Timestamps& list) { return std::make_unique<ByTimestamp>(list.timestamps); }
StagePointer StageOf(const FirstKeyOnly& /*first*/) { return std::make_unique<ByPlace>(0, 1); }

StagePointer StageOf(const KeyOnly& key_only) {
  return std::make_unique<WithoutValue>(key_only.length_as_value ? Verdict::kLength : Verdict::kEmpty);
}

StagePointer StageOf(const ColumnPagination& columns) {
  return std::make_unique<ByPlace>(columns.offset, int64_t{columns.offset} + columns.limit);
}

}  // namespace cellar::filters
