#pragma once

#include <optional>
#include <vector>

#include "model/cell_limits.h"
#include "model/filter/filtered_cells.h"

namespace cellar::hbase {

// Applies a selection's filter and limits in the gateway, to the rows of one get or scan. It borrows the selection.
class RowSelector {
 public:
  RowSelector(const Selection& selection, bool reversed);
  RowSelector(const RowSelector&) = delete;
  RowSelector& operator=(const RowSelector&) = delete;

  // From the block of one whole row's candidates, to that of its selected cells. Can throw kTooLarge.
  std::string Select(std::string_view candidates);

  // Whether no later row will have any.
  [[nodiscard]] bool finished() const { return filtered_ && filtered_->finished(); }

 private:
  class Row final : public CandidateCells {
   public:
    // It must be empty.
    void Load(std::string_view block);
    // An idle scanner must not keep the room of its widest row.
    void Clear() { std::vector<Numbered>().swap(cells_); }

    const CellView* Peek() override { return next_ < cells_.size() ? &cells_[next_].cell : nullptr; }
    [[nodiscard]] int64_t column_number() const override { return cells_[next_].column_number; }
    [[nodiscard]] size_t family_number() const { return cells_[next_].family_number; }
    void Pop() override { ++next_; }
    void SkipColumn() override;
    void SkipFamily() override;
    void SkipTo(std::string_view qualifier) override;
    void Rewind() override { next_ = 0; }
    void Charge(size_t /*bytes*/) override {}

   private:
    struct Numbered {
      CellView cell;
      int64_t column_number;
      size_t family_number;
    };

    template <typename Predicate>
    void SkipWhile(Predicate passes_over);

    std::vector<Numbered> cells_;
    size_t next_ = 0;
    int64_t columns_ = 0;
  };

  Row row_;
  std::optional<FilteredCells> filtered_;
  CellLimits limits_;
};

}  // namespace cellar::hbase
