#include "engine/embedded/row_locks.h"

#include <chrono>
#include <thread>

namespace cellar::embedded {

std::unique_lock<std::timed_mutex> RowLocks::Stripe::Lock(const Effort& effort) {
  std::unique_lock lock(mutex, std::try_to_lock);
  if (lock.owns_lock()) return lock;
  if (effort.may_block()) {
    // GCC's ThreadSanitizer does not see a lock taken by the steady clock. A step of this one only changes the wait.
    if (!lock.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(5))) throw Pause();
    return lock;
  }
  // Another network thread holds a lock for microseconds, far less than moving to the pool costs.
  constexpr std::chrono::microseconds kPatience(200);
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!lock.try_lock()) {
    if (std::chrono::steady_clock::now() > deadline) throw Pause();
    std::this_thread::yield();
  }
  return lock;
}

void RowLocks::AwaitWritesInProgress() {
  for (Stripe& stripe : stripes_) const std::lock_guard lock(stripe.mutex);
}

}  // namespace cellar::embedded
