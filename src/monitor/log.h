#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

namespace cellar::monitor {

// Lets a few lines of one kind into the log in each period.
class Throttle {
 public:
  // Empty if this line must be left out. Otherwise, how many have been since the last one.
  std::optional<uint64_t> Admit();

 private:
  std::atomic<int64_t> period_ = 0;
  std::atomic<uint64_t> asked_ = 0;
  std::atomic<uint64_t> left_out_ = 0;
};

enum class Level : uint8_t { kInfo, kWarning, kError };

// For what a client can cause. It never waits for the log's reader, and escapes whatever could start another line.
void Log(Level level, std::string_view line, uint64_t left_out);

}  // namespace cellar::monitor
