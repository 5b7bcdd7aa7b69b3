#include "base/executor.h"

namespace cellar {

void BlockingExecutor::Post(std::function<void()> work) {
  // Notifies under the lock: the executor may be destroyed as soon as the work has run.
  const std::lock_guard lock(mutex_);
  queue_.push_back(std::move(work));
  posted_.notify_one();
}

void BlockingExecutor::RunOne() {
  std::unique_lock lock(mutex_);
  posted_.wait(lock, [this] { return !queue_.empty(); });
  const std::function<void()> work = std::move(queue_.front());
  queue_.pop_front();
  lock.unlock();
  work();
}

}  // namespace cellar
