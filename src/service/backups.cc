#include "service/backups.h"

#include <absl/random/random.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/error.h"

namespace cellar {

Backups::Job Backups::Start(std::optional<size_t> keep) {
  constexpr size_t kJobsRemembered = 16;
  if (!take_) throw Error(Code::kUnsupported, "{}", Public(refusal_));
  const std::lock_guard lock(mutex_);
  if (!jobs_.empty() && jobs_.back().state == Job::State::kRunning) {
    throw Error(Code::kUnavailable, "a backup is already running");
  }
  if (jobs_.size() == kJobsRemembered) jobs_.erase(jobs_.begin());
  absl::BitGen random;
  Job job{fmt::format("{:016x}", absl::Uniform<uint64_t>(random))};
  thread_ = std::jthread([this, keep](const std::stop_token& stop) { Run(keep, stop); });
  return jobs_.emplace_back(std::move(job));
}

std::optional<Backups::Job> Backups::Find(std::string_view id) const {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(jobs_, id, &Job::id);
  return found == jobs_.end() ? std::nullopt : std::optional(*found);
}

void Backups::Run(std::optional<size_t> keep, const std::stop_token& stop) {
  const auto watch = [&](uint64_t bytes) {
    const std::lock_guard lock(mutex_);
    jobs_.back().copied_bytes = bytes;
    return !stop.stop_requested();
  };
  Job::State state = Job::State::kDone;
  std::string outcome;
  try {
    outcome = take_(keep, watch);
    spdlog::info("{}", outcome);
  } catch (const std::exception& failure) {
    state = Job::State::kFailed;
    outcome = failure.what();
    spdlog::error("backing up: {}", outcome);
  }
  const std::lock_guard lock(mutex_);
  jobs_.back().state = state;
  jobs_.back().outcome = std::move(outcome);
}

}  // namespace cellar
