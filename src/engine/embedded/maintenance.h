#pragma once

#include "engine/embedded/options.h"

namespace cellar::embedded {

// For a command that opens a server's store. It cannot know the server's window for tokens, and must forget none that
// the server would remember, so it takes the longest there can be.
inline Options MaintenanceOptions(const std::filesystem::path& directory) {
  return {.directory = directory,
          .tail_cache_bytes = kMiB,
          .memtable_bytes = 96 * kMiB,
          .token_window = std::chrono::weeks(1)};
}

}  // namespace cellar::embedded
