#include "cli/rows/grid.h"

#include <fmt/format.h>

#include <algorithm>

namespace cellar::rows {
namespace {

constexpr size_t kMeasuredBytes = 64 << 10;
// A longer text pushes the rest of its own line along.
constexpr size_t kWidthMax = 48;

// fmt knows which characters are wide, and shows it by how much it pads.
size_t WidthOf(const std::string& text) {
  return kWidthMax - (fmt::formatted_size("{:{}}", text, kWidthMax) - text.size());
}

}  // namespace

Grid::Grid(Line headings) : widths_(headings.size()) { Add(std::move(headings)); }

void Grid::Add(Line line) {
  for (size_t i = 0; i < line.size() && measured_bytes_ < kMeasuredBytes; ++i) {
    widths_[i] = std::max(widths_[i], WidthOf(line[i]));
    measured_bytes_ += line[i].size() + 1;
  }
  held_.push_back(std::move(line));
  if (measured_bytes_ >= kMeasuredBytes) WriteHeld();
}

void Grid::Finish() {
  WriteHeld();
  output_.Finish();
}

void Grid::WriteHeld() {
  std::string& out = output_.buffer();
  for (Line& line : held_) {
    while (line.size() > 1 && line.back().empty()) line.pop_back();
    for (size_t i = 0; i + 1 < line.size(); ++i)
      fmt::format_to(std::back_inserter(out), "{:{}}  ", line[i], widths_[i]);
    out.append(line.back()).push_back('\n');
  }
  held_.clear();
  output_.FlushIfFull();
}

}  // namespace cellar::rows
