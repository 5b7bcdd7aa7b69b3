#include "net/announcer.h"

#include <spdlog/spdlog.h>

#include "base/error.h"

namespace cellar::net {
namespace {

constexpr std::chrono::seconds kFirstAttemptPatience(3);
constexpr std::chrono::seconds kRetryDelay(1);

}  // namespace

Announcer::Announcer(Registration registration)
    : registration_(std::move(registration)), thread_([this](const std::stop_token& stop) { Run(stop); }) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, kFirstAttemptPatience, [this] { return !outcome_.empty(); });
  if (refusal_) std::rethrow_exception(refusal_);
  if (outcome_.empty()) spdlog::warn("ZooKeeper at {} does not answer; still trying", registration_.url.hosts);
}

void Announcer::Run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    Attempt();
    std::unique_lock lock(mutex_);
    const auto take_event = [this] { return std::exchange(has_event_, false); };
    if (is_registered_) {
      changed_.wait(lock, stop, take_event);
      last_contact_ = Clock::now();
    } else {
      changed_.wait_for(lock, stop, kRetryDelay, take_event);
    }
  }
  // Closing the session deletes its node.
  session_.reset();
}

void Announcer::Attempt() {
  const ZooKeeperUrl& url = registration_.url;
  try {
    KeepSession();
    if (!session_ || !session_->is_connected()) {
      if (is_registered_) Conclude("lost the connection to ZooKeeper; still trying", false);
      return;
    }
    last_contact_ = Clock::now();
    const std::string data = Register(registration_, *session_);
    Conclude(fmt::format("announced at zk://{}{} as {}", url.hosts, url.root, data), true);
  } catch (const Error& error) {
    const bool is_refused = error.code() == Code::kRefused;
    Conclude(fmt::format("not announced: {}", error.what()), false, is_refused ? std::current_exception() : nullptr);
  }
}

void Announcer::KeepSession() {
  if (session_ && session_->is_connected()) return;
  // A ZooKeeper that has lost its data turns the old session away for ever, and never says that it has expired.
  if (session_ && !session_->is_expired() && Clock::now() < last_contact_ + ZooKeeperSession::kTimeout) return;
  last_contact_ = Clock::now();
  session_.emplace(registration_.url.hosts, [this] {
    const std::lock_guard lock(mutex_);
    has_event_ = true;
    changed_.notify_all();
  });
}

void Announcer::Conclude(const std::string& outcome, bool succeeded, std::exception_ptr refusal) {
  is_registered_ = succeeded;
  const std::lock_guard lock(mutex_);
  if (outcome != outcome_) spdlog::log(succeeded ? spdlog::level::info : spdlog::level::warn, "{}", outcome);
  outcome_ = outcome;
  refusal_ = std::move(refusal);
  changed_.notify_all();
}

}  // namespace cellar::net
