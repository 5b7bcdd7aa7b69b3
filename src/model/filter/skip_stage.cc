// SKIP, which tries its operand on the whole row before any cell is kept.

#include <algorithm>

#include "model/filter/row_walk.h"
#include "model/filter/stages.h"

namespace cellar::filters {
namespace {

class Skip final : public Stage {
 public:
  Skip(StagePointer operand, const Cost& cost)
      : operand_(std::move(operand)), cost_(cost), is_tapped_(operand_->memory() != Reach::kNone) {}

  void BeginRow(const RowStart& row) override {
    progress_ = Progress::kNotStarted;
    operand_->BeginRow(row);
  }

  void Prepare(RowWalk& walk) override {
    if (progress_ == Progress::kNotStarted) {
      operand_->Prepare(walk);
      walk.Rewind();
      progress_ = Progress::kReading;
    }
    if (progress_ == Progress::kReading) {
      progress_ = OperandKeepsTheRest(walk) ? Progress::kKeepsRow : Progress::kDropsRow;
      operand_->Restart();
    }
  }

  // The operand is asked again for the sake of the values that it changes.
  Verdict Offer(const Candidate& cell) override {
    if (progress_ == Progress::kDropsRow) return Verdict::kDrop;
    return is_tapped_ ? tapped_verdict_ : operand_->Offer(cell);
  }

  void Restart() override { operand_->Restart(); }

  [[nodiscard]] Gap GapAfter(const Candidate* cell) const override {
    return std::max(operand_->GapAfter(cell), Gap{progress_ == Progress::kDropsRow ? Reach::kRow : Reach::kNone});
  }

  [[nodiscard]] bool is_tapped() const { return is_tapped_; }

  class Tap final : public Stage {
   public:
    explicit Tap(Skip& skip) : skip_(skip) {}

    void Prepare(RowWalk& walk) override { skip_.Prepare(walk); }

    Verdict Offer(const Candidate& cell) override {
      skip_.tapped_verdict_ = skip_.operand_->Offer(cell);
      return Verdict::kKeep;
    }

    [[nodiscard]] Reach memory() const override { return skip_.operand_->memory(); }

   private:
    Skip& skip_;
  };

 private:
  enum class Progress : uint8_t { kNotStarted, kReading, kKeepsRow, kDropsRow };

  bool OperandKeepsTheRest(RowWalk& walk) {
    while (const Candidate* cell = walk.Peek()) {
      walk.ChargeForCell(cost_);
      if (operand_->Offer(*cell) == Verdict::kDrop) return false;
      walk.Pass({});
    }
    return true;
  }

  StagePointer operand_;
  Cost cost_;
  bool is_tapped_;
  Progress progress_ = Progress::kNotStarted;
  Verdict tapped_verdict_ = Verdict::kDrop;
};

}  // namespace

StagePointer SkipStage(StagePointer operand, const Cost& cost, std::vector<StagePointer>& taps) {
  auto skip = std::make_unique<Skip>(std::move(operand), cost);
  if (skip->is_tapped()) taps.push_back(std::make_unique<Skip::Tap>(*skip));
  return skip;
}

}  // namespace cellar::filters
