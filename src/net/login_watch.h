#pragma once

#include <absl/cleanup/cleanup.h>

#include <chrono>
#include <functional>

namespace cellar::net {

// Tells for how long a connection has been without a user. It knows only the moments at which it is asked.
class LoginWatch {
 public:
  using Clock = std::chrono::steady_clock;

  explicit LoginWatch(std::function<bool()> is_logged_in) : is_logged_in_(std::move(is_logged_in)) {}

  // Goes by `caller` while the result lives. Its last answer then stands, for the replies that are still being sent.
  [[nodiscard]] auto Follow(auto& caller) {
    is_logged_in_ = [&caller] { return caller.is_logged_in(); };
    return absl::MakeCleanup([this] { is_logged_in_ = [last = is_logged_in_()] { return last; }; });
  }

  Clock::duration TimeAsStranger(Clock::time_point now) {
    if (is_logged_in_()) stranger_since_ = now;
    return now - stranger_since_;
  }

 private:
  std::function<bool()> is_logged_in_;
  Clock::time_point stranger_since_ = Clock::now();
};

}  // namespace cellar::net
