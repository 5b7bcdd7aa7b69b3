#include "monitor/log.h"

#include <spdlog/async_logger.h>
#include <spdlog/details/thread_pool.h>
#include <spdlog/spdlog.h>

#include <array>
#include <chrono>

namespace cellar::monitor {
namespace {

constexpr std::chrono::seconds kPeriod(10);
constexpr uint64_t kLinesInPeriod = 5;
constexpr size_t kWaitingLinesMax = 1024;
constexpr size_t kLineBytesMax = 2048;

// Writes where the default logger does, from a thread of its own.
spdlog::logger& BackgroundLogger() {
  static const auto kWriter = std::make_shared<spdlog::details::thread_pool>(kWaitingLinesMax, 1);
  static const auto kLogger = std::make_shared<spdlog::async_logger>(
      "clients", spdlog::default_logger()->sinks().front(), kWriter, spdlog::async_overflow_policy::overrun_oldest);
  return *kLogger;
}

}  // namespace

std::optional<uint64_t> Throttle::Admit() {
  const int64_t period = std::chrono::steady_clock::now().time_since_epoch() / kPeriod;
  if (period_.exchange(period) != period) asked_ = 0;
  if (asked_++ < kLinesInPeriod) return left_out_.exchange(0);
  ++left_out_;
  return std::nullopt;
}

void Log(Level level, std::string_view line, uint64_t left_out) {
  std::string text;
  for (const char byte : line.substr(0, kLineBytesMax)) {
    if (byte >= ' ' && byte <= '~') {
      text += byte;
    } else {
      text += fmt::format("\\x{:02x}", static_cast<uint8_t>(byte));
    }
  }
  if (left_out != 0) text += fmt::format(" [{} like this were left out]", left_out);
  constexpr std::array kLevels = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  BackgroundLogger().log(kLevels.at(static_cast<size_t>(level)), "{}", text);
}

}  // namespace cellar::monitor
