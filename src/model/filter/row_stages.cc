// The stages that keep or drop a whole row without reading it.

#include <absl/random/random.h>

#include "model/filter/stages.h"

namespace cellar::filters {
namespace {

class WholeRow : public Stage {
 public:
  void BeginRow(const RowStart& row) final { drops_ = Drops(row); }
  Verdict Offer(const Candidate& /*cell*/) final { return KeepIf(drops_ == Reach::kNone); }
  [[nodiscard]] Gap GapAfter(const Candidate* /*cell*/) const final { return {drops_}; }

 private:
  // kNone, kRow or kScan.
  virtual Reach Drops(const RowStart& row) = 0;

  Reach drops_ = Reach::kNone;
};

class ByKey final : public WholeRow {
 public:
  ByKey(KeySet keys, const Comparison* test, bool reversed)
      : keys_(std::move(keys)), test_(test), reversed_(reversed) {}

 private:
  Reach Drops(const RowStart& row) override {
    const KeyRange* range = keys_.Find(row.key, reversed_);
    if (!range) return Reach::kScan;
    return Contains(*range, row.key) && (!test_ || test_->Passes(row.key)) ? Reach::kNone : Reach::kRow;
  }

  KeySet keys_;
  const Comparison* test_;
  bool reversed_;
};

class ByCount final : public WholeRow {
 public:
  explicit ByCount(int64_t rows) : rows_(rows) {}

 private:
  Reach Drops(const RowStart& row) override { return row.rows_returned < rows_ ? Reach::kNone : Reach::kScan; }

  int64_t rows_;
};

class ByChance final : public WholeRow {
 public:
  explicit ByChance(float chance) : chance_(chance) {}

 private:
  Reach Drops(const RowStart& /*row*/) override {
    thread_local absl::InsecureBitGen random;
    return absl::Uniform(random, 0.0, 1.0) < chance_ ? Reach::kNone : Reach::kRow;
  }

  float chance_;
};

}  // namespace

StagePointer RowKeyStage(KeySet keys, const Comparison* test, bool reversed) {
  return std::make_unique<ByKey>(std::move(keys), test, reversed);
}

StagePointer StageOf(const Page& page) { return std::make_unique<ByCount>(page.rows); }
StagePointer StageOf(const RandomRow& random) { return std::make_unique<ByChance>(random.chance); }

}  // namespace cellar::filters
