#include "model/filter/stages.h"

#include "model/filter/rows_to_visit.h"

namespace cellar::filters {
namespace {

constexpr size_t kStageCost = 16;

// Builds one tree of stages that is offered all of a row's candidates: a whole filter, or the operand of a SKIP.
class Builder {
 public:
  Builder(bool reversed, Cost& cost) : reversed_(reversed), cost_(cost) {}

  StagePointer BuildRoot(const Filter& filter) {
    StagePointer root = Build(filter);
    if (taps_.empty()) return root;
    taps_.push_back(std::move(root));
    return AndStage(std::move(taps_));
  }

 private:
  StagePointer Build(const Filter& filter) {
    cost_.fixed += kStageCost;
    const auto build = [&]<typename Part>(const Part& part) {
      if constexpr (std::is_same_v<Part, Prefix> || std::is_same_v<Part, InclusiveStop> ||
                    std::is_same_v<Part, MultiRowRange>) {
        return RowKeyStage(RowsToVisit(filter, reversed_), nullptr, reversed_);
      } else {
        return BuildPart(part);
      }
    };
    return std::visit(build, filter.node);
  }

  StagePointer BuildPart(const Row& row) {
    cost_.per_key_byte += row.key.CostPerByte();
    return RowKeyStage(KeySet::Covering(row.key), &row.key, reversed_);
  }

  StagePointer BuildPart(const Qualifier& test) {
    cost_.per_qualifier_byte += test.qualifier.CostPerByte();
    return QualifierStage(KeySet::Covering(test.qualifier), &test.qualifier);
  }

  static StagePointer BuildPart(const MultipleColumnPrefix& columns) {
    return QualifierStage(columns.prefixes.empty() ? KeySet::All() : KeySet::OfPrefixes(columns.prefixes), nullptr);
  }

  static StagePointer BuildPart(const ColumnRange& range) {
    return QualifierStage(KeySet::OfIntervals({range.qualifiers}), nullptr);
  }

  StagePointer BuildPart(const Family& test) {
    cost_.fixed += kStageCost * test.family.CostPerByte();
    return StageOf(test);
  }

  StagePointer BuildPart(const DependentColumn& test) {
    if (test.value) cost_.per_value_byte += test.value->CostPerByte();
    return StageOf(test);
  }

  template <typename Part>
  StagePointer BuildPart(const Part& part) {
    if constexpr (requires { part.value.CostPerByte(); }) cost_.per_value_byte += part.value.CostPerByte();
    return StageOf(part);
  }

  StagePointer BuildPart(const Combination& combination) {
    using Kind = Combination::Kind;
    if (combination.kind == Kind::kSkip) return BuildSkip(combination.members.front());
    if (combination.kind == Kind::kWhile) return WhileStage(Build(combination.members.front()));
    std::vector<StagePointer> members;
    members.reserve(combination.members.size());
    for (const Filter& member : combination.members) members.push_back(Build(member));
    const bool is_and = combination.kind == Kind::kAnd || members.empty();
    return is_and ? AndStage(std::move(members)) : OrStage(std::move(members));
  }

  StagePointer BuildSkip(const Filter& operand) {
    Cost cost;
    StagePointer stages = BuildStages(operand, reversed_, cost);
    cost_.fixed += cost.fixed;
    cost_.per_key_byte += cost.per_key_byte;
    cost_.per_qualifier_byte += cost.per_qualifier_byte;
    cost_.per_value_byte += cost.per_value_byte;
    return SkipStage(std::move(stages), cost, taps_);
  }

  bool reversed_;
  Cost& cost_;
  std::vector<StagePointer> taps_;
};

}  // namespace

StagePointer BuildStages(const Filter& filter, bool reversed, Cost& cost) {
  return Builder(reversed, cost).BuildRoot(filter);
}

}  // namespace cellar::filters
