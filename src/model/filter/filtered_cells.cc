#include "model/filter/filtered_cells.h"

#include <utility>

#include "base/bytes.h"
#include "model/filter/stages.h"

namespace cellar {

using filters::Gap;
using filters::Reach;
using filters::Verdict;

FilteredCells::FilteredCells(const Filter& filter, CandidateCells& candidates, bool reversed, bool seeks)
    : root_(filters::BuildStages(filter, reversed, cost_)),
      has_memory_(root_->memory() != Reach::kNone),
      walk_(candidates, seeks) {}

void FilteredCells::BeginRow(std::string_view key) {
  if (std::exchange(row_returned_, false)) ++rows_returned_;
  key_ = key;
  progress_ = Progress::kNotStarted;
  verdict_ = Verdict::kDrop;
  walk_.BeginRow();
}

const CellView* FilteredCells::Peek() {
  if (progress_ != Progress::kReading) Prepare();
  while (const filters::Candidate* cell = walk_.Peek()) {
    if (verdict_ == Verdict::kDrop) {
      walk_.ChargeForCell(cost_);
      verdict_ = root_->Offer(*cell);
    }
    if (verdict_ != Verdict::kDrop) {
      row_returned_ = true;
      return Shown(*cell);
    }
    PassGap(root_->GapAfter(cell));
  }
  return nullptr;
}

size_t FilteredCells::EstimatedCost(size_t row_bytes) const {
  constexpr size_t kCellBytesMin = 4;
  return row_bytes *
         ((cost_.fixed / kCellBytesMin) + cost_.per_key_byte + cost_.per_qualifier_byte + cost_.per_value_byte);
}

void FilteredCells::Prepare() {
  if (progress_ == Progress::kNotStarted) {
    walk_.ChargeForKey(cost_, key_);
    root_->BeginRow({key_, rows_returned_});
    progress_ = DropsRow() ? Progress::kReading : Progress::kPreparing;
  }
  if (progress_ == Progress::kPreparing) {
    root_->Prepare(walk_);
    if (!DropsRow()) walk_.Rewind();
    progress_ = Progress::kReading;
  }
}

// If so, it also ends the row.
bool FilteredCells::DropsRow() {
  const Gap gap = root_->GapAfter(nullptr);
  if (!walk_.seeks() || gap.reach < Reach::kRow) return false;
  PassGap(gap);
  return true;
}

void FilteredCells::Pass(Reach unwanted) {
  verdict_ = Verdict::kDrop;
  PassGap(has_memory_ ? root_->GapAfter(&walk_.current()) : Gap{unwanted});
}

void FilteredCells::PassGap(const Gap& gap) {
  finished_ = finished_ || (walk_.seeks() && gap.reach == Reach::kScan);
  walk_.Pass(gap);
}

const CellView* FilteredCells::Shown(const CellView& cell) {
  if (verdict_ == Verdict::kKeep) return &cell;
  changed_value_.clear();
  if (verdict_ == Verdict::kLength) AppendBigEndian(changed_value_, static_cast<uint32_t>(cell.value.size()));
  if (verdict_ == Verdict::kLengthOfEmpty) AppendBigEndian(changed_value_, uint32_t{0});
  if (verdict_ == Verdict::kLengthOfLength) AppendBigEndian(changed_value_, uint32_t{sizeof(uint32_t)});
  changed_cell_ = {cell.family, cell.qualifier, cell.timestamp, changed_value_};
  return &changed_cell_;
}

}  // namespace cellar
