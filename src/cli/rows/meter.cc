#include "cli/rows/meter.h"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

namespace cellar::rows {

Meter::Meter(std::string verb)
    : verb_(std::move(verb)),
      on_terminal_(::isatty(STDERR_FILENO) == 1),
      interval_(std::chrono::milliseconds(on_terminal_ ? 500 : 10'000)) {}

void Meter::Add(uint64_t rows, std::optional<double> share) {
  rows_ += rows;
  const Clock::time_point now = Clock::now();
  if (now - shown_at_ < interval_) return;
  shown_at_ = now;
  Clear();
  fmt::print(stderr, "{}{}{}", Text(), share ? fmt::format(", {:.0f}%", *share * 100) : "", on_terminal_ ? "" : "\n");
  showing_ = on_terminal_;
}

void Meter::Clear() {
  if (std::exchange(showing_, false)) std::fputs("\r\x1b[K", stderr);
}

void Meter::PrintTotal() {
  Clear();
  fmt::print(stderr, "{}\n", Text());
}

std::string Meter::Text() const {
  const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
  return fmt::format("{} {} row{} in {:.1f} s", verb_, rows_, rows_ == 1 ? "" : "s", seconds);
}

}  // namespace cellar::rows
