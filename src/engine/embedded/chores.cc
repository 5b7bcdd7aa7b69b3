#include "engine/embedded/chores.h"

#include <spdlog/spdlog.h>

namespace cellar::embedded {

void Chores::Add(const std::string& name, std::function<void()> chore) {
  const std::lock_guard lock(mutex_);
  if (!names_.insert(name).second) return;
  queue_.emplace_back(name, std::move(chore));
  changed_.notify_all();
}

size_t Chores::waiting() const {
  const std::lock_guard lock(mutex_);
  return queue_.size();
}

void Chores::AwaitIdle() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return stopping_ || (queue_.empty() && !busy_); });
}

void Chores::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    changed_.notify_all();
  }
  if (thread_.joinable()) thread_.join();
}

void Chores::Serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
    if (stopping_) return;
    const auto [name, chore] = std::move(queue_.front());
    queue_.pop_front();
    names_.erase(name);
    busy_ = true;
    lock.unlock();
    try {
      chore();
    } catch (const std::exception& failure) {
      spdlog::warn("reclaiming space failed: {}", failure.what());
    }
    lock.lock();
    busy_ = false;
    changed_.notify_all();
  }
}

}  // namespace cellar::embedded
