#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace cellar {

// docs/command-line.md has the same list.
enum class Exit : uint8_t { kFailed = 1, kUsage = 2, kNotFound = 3, kUnavailable = 4, kOutcomeUnknown = 5 };

// Ends a command with this message and exit code. Any other exception ends it with kFailed.
struct CommandFailure : std::runtime_error {
  CommandFailure(Exit exit, const std::string& message) : std::runtime_error(message), exit(exit) {}

  Exit exit;
};

}  // namespace cellar
