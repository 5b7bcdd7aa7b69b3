#pragma once

#include <algorithm>
#include <chrono>
#include <random>
#include <thread>

namespace cellar::internal {

// The pauses between one call's attempts. They are random so that clients which failed together return apart.
class Backoff {
 public:
  Backoff(int retries, std::chrono::milliseconds first, std::chrono::milliseconds longest)
      : retries_left_(retries), longest_(longest), ceiling_(std::min(first, longest)) {}

  // False, at once, if no retry is left.
  bool Wait() {
    if (retries_left_ <= 0) return false;
    --retries_left_;
    thread_local std::minstd_rand random(std::random_device{}());
    std::this_thread::sleep_for(ceiling_ * std::uniform_real_distribution(0.5, 1.0)(random));
    ceiling_ = ceiling_ > longest_ / 2 ? longest_ : ceiling_ * 2;
    return true;
  }

 private:
  int retries_left_;
  std::chrono::milliseconds longest_;
  std::chrono::milliseconds ceiling_;
};

}  // namespace cellar::internal
