#include "base/budget.h"

#include <algorithm>

namespace cellar {

size_t Budget::used() const {
  const std::lock_guard lock(mutex_);
  return total_ - free_;
}

bool Budget::TryTake(size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (bytes > free_) return false;
  free_ -= bytes;
  return true;
}

bool Budget::TakeOrQueue(const Waiter& waiter) {
  const std::lock_guard lock(mutex_);
  if (!waiters_.empty() || waiter.bytes > free_) {
    waiters_.push_back(waiter);
    return false;
  }
  free_ -= waiter.bytes;
  return true;
}

void Budget::Give(size_t bytes) {
  const std::lock_guard lock(mutex_);
  free_ += bytes;
  for (; !waiters_.empty() && waiters_.front().bytes <= free_; waiters_.pop_front()) {
    free_ -= waiters_.front().bytes;
    waiters_.front().continuation.Resume();
  }
}

bool Lease::TryGrowTo(size_t bytes) {
  if (bytes <= bytes_) return true;
  if (!budget_->TryTake(bytes - bytes_)) return false;
  bytes_ = bytes;
  return true;
}

Task<> Lease::WaitFor(size_t bytes) {
  struct Turn : std::suspend_always {
    Budget* budget;
    size_t bytes;

    [[nodiscard]] bool await_suspend(std::coroutine_handle<> task) const {
      return !budget->TakeOrQueue({bytes, Continuation(task)});
    }
  };
  Release();
  Turn turn{{}, budget_, std::min(bytes, budget_->total())};
  co_await turn;
  bytes_ = turn.bytes;
}

}  // namespace cellar
