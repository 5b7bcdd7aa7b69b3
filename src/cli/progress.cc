#include "cli/progress.h"

#include <unistd.h>

#include <iostream>

namespace cellar {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";

}  // namespace

Progress::Progress() : is_terminal_(::isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() {
  if (is_terminal_ && has_shown_) std::cerr << kClearLine;
}

void Progress::Show(std::string_view state) {
  const Clock::time_point now = Clock::now();
  if (now - last_shown_ < std::chrono::milliseconds(is_terminal_ ? 100 : 10'000)) return;
  last_shown_ = now;
  has_shown_ = true;
  std::cerr << (is_terminal_ ? kClearLine : "") << state << (is_terminal_ ? "" : "\n");
}

}  // namespace cellar
