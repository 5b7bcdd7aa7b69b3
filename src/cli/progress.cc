#include "cli/progress.h"

#include <unistd.h>

#include <iostream>

namespace cellar {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";

}  // namespace

Progress::Progress() : is_terminal_(::isatty(STDERR_FILENO) == 1) {}

void Progress::Clear() {
  if (is_terminal_ && has_shown_) std::cerr << kClearLine;
  has_shown_ = false;
}

bool Progress::IsDue() const {
  return Clock::now() - last_shown_ >= std::chrono::milliseconds(is_terminal_ ? 100 : 10'000);
}

void Progress::Show(std::string_view state) {
  if (!IsDue()) return;
  last_shown_ = Clock::now();
  has_shown_ = true;
  std::cerr << (is_terminal_ ? kClearLine : "") << state << (is_terminal_ ? "" : "\n");
}

}  // namespace cellar
