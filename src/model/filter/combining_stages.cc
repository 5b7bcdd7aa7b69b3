// AND, OR and WHILE.

#include <algorithm>

#include "model/filter/stages.h"

namespace cellar::filters {
namespace {

class List : public Stage {
 public:
  explicit List(std::vector<StagePointer> members) : members_(std::move(members)) {
    for (const StagePointer& member : members_) memory_ = std::max(memory_, member->memory());
  }

  void BeginRow(const RowStart& row) final {
    prepared_ = 0;
    for (const StagePointer& member : members_) member->BeginRow(row);
  }

  void Restart() final {
    for (const StagePointer& member : members_) member->Restart();
  }

  [[nodiscard]] Reach memory() const final { return memory_; }

 protected:
  std::vector<StagePointer> members_;
  size_t prepared_ = 0;

 private:
  Reach memory_ = Reach::kNone;
};

class And final : public List {
 public:
  using List::List;

  void Prepare(RowWalk& walk) override {
    for (; prepared_ < members_.size(); ++prepared_) {
      members_[prepared_]->Prepare(walk);
      // Nothing in this row will reach the rest.
      if (members_[prepared_]->GapAfter(nullptr).reach >= Reach::kRow) return;
    }
  }

  Verdict Offer(const Candidate& cell) override {
    Verdict verdict = Verdict::kKeep;
    for (auto member = members_.begin(); member != members_.end() && verdict != Verdict::kDrop; ++member) {
      verdict = Then(verdict, (*member)->Offer(cell));
    }
    return verdict;
  }

  [[nodiscard]] Gap GapAfter(const Candidate* cell) const override {
    Gap longest;
    // The members before one would miss the cells in its gap, which matters unless it outlasts their memory.
    Reach earlier_memory = Reach::kNone;
    for (const StagePointer& member : members_) {
      if (const Gap gap = member->GapAfter(cell); gap.reach >= earlier_memory) longest = std::max(longest, gap);
      earlier_memory = std::max(earlier_memory, member->memory());
    }
    return longest;
  }
};

class Or final : public List {
 public:
  using List::List;

  void Prepare(RowWalk& walk) override {
    for (; prepared_ < members_.size(); ++prepared_) members_[prepared_]->Prepare(walk);
  }

  // Every member is asked, as a later one may count the cell or change its value.
  Verdict Offer(const Candidate& cell) override {
    Verdict verdict = Verdict::kDrop;
    for (const StagePointer& member : members_) {
      const Verdict own = member->Offer(cell);
      if (own != Verdict::kDrop) verdict = verdict == Verdict::kDrop ? own : Then(verdict, own);
    }
    return verdict;
  }

  [[nodiscard]] Gap GapAfter(const Candidate* cell) const override {
    Gap shortest{Reach::kScan};
    for (auto member = members_.begin(); member != members_.end() && shortest.reach != Reach::kNone; ++member) {
      shortest = std::min(shortest, (*member)->GapAfter(cell));
    }
    return shortest;
  }
};

class While final : public Stage {
 public:
  explicit While(StagePointer operand) : operand_(std::move(operand)) {}

  void BeginRow(const RowStart& row) override {
    stopped_before_row_ = stopped_;
    operand_->BeginRow(row);
  }

  void Prepare(RowWalk& walk) override {
    if (!stopped_) operand_->Prepare(walk);
  }

  Verdict Offer(const Candidate& cell) override {
    const Verdict verdict = stopped_ ? Verdict::kDrop : operand_->Offer(cell);
    stopped_ = verdict == Verdict::kDrop;
    return verdict;
  }

  void Restart() override {
    stopped_ = stopped_before_row_;
    operand_->Restart();
  }

  // Any cell in the operand's gap would stop it.
  [[nodiscard]] Gap GapAfter(const Candidate* /*cell*/) const override {
    return {stopped_ ? Reach::kScan : Reach::kNone};
  }

  [[nodiscard]] Reach memory() const override { return Reach::kScan; }

 private:
  StagePointer operand_;
  bool stopped_ = false;
  bool stopped_before_row_ = false;
};

}  // namespace

StagePointer AndStage(std::vector<StagePointer> members) { return std::make_unique<And>(std::move(members)); }
StagePointer OrStage(std::vector<StagePointer> members) { return std::make_unique<Or>(std::move(members)); }
StagePointer WhileStage(StagePointer operand) { return std::make_unique<While>(std::move(operand)); }

}  // namespace cellar::filters
