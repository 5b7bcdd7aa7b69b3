#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "base/task.h"

namespace cellar {

// Threads for work that may block or take long, which the network threads must never do.
class ThreadPool {
 public:
  ThreadPool(size_t threads, const char* name);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  // Finishes the queued work first.
  ~ThreadPool();

  // Runs `work` on the pool and rethrows its exception in the awaiting task.
  Task<> Run(std::function<void()> work);

  // `work` must not throw.
  void Post(std::function<void()> work);

 private:
  void Serve();

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> queue_;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace cellar
