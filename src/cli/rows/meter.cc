#include "cli/rows/meter.h"

#include <fmt/core.h>

namespace cellar::rows {

void Meter::Add(uint64_t rows, std::optional<double> share) {
  rows_ += rows;
  if (progress_.IsDue()) progress_.Show(share ? fmt::format("{}, {:.0f}%", Text(), *share * 100) : Text());
}

void Meter::PrintTotal() {
  Clear();
  fmt::print(stderr, "{}\n", Text());
}

std::string Meter::Text() const {
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  return fmt::format("{} {} row{} in {:.1f} s", verb_, rows_, rows_ == 1 ? "" : "s", seconds);
}

}  // namespace cellar::rows
