#include "base/thread_pool.h"

#include <pthread.h>

#include "base/executor.h"

namespace cellar {

ThreadPool::ThreadPool(size_t threads, const char* name) {
  for (size_t i = 0; i < threads; ++i) {
    pthread_setname_np(threads_.emplace_back([this] { Serve(); }).native_handle(), name);
  }
}

ThreadPool::~ThreadPool() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  posted_.notify_all();
}

Task<> ThreadPool::Run(std::function<void()> work) {
  struct HandOver : std::suspend_always {
    ThreadPool* pool;
    std::function<void()>* work;
    std::exception_ptr failure;

    void await_suspend(std::coroutine_handle<> task) {
      pool->Post([this, continuation = Continuation(task)] {
        try {
          (*work)();
        } catch (...) {
          failure = std::current_exception();
        }
        continuation.Resume();
      });
    }
  };
  HandOver hand_over{{}, this, &work, {}};
  co_await hand_over;
  if (hand_over.failure) std::rethrow_exception(hand_over.failure);
}

void ThreadPool::Post(std::function<void()> work) {
  {
    const std::lock_guard lock(mutex_);
    queue_.push_back(std::move(work));
  }
  posted_.notify_one();
}

void ThreadPool::Serve() {
  while (true) {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
    if (queue_.empty()) return;
    const std::function<void()> work = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    work();
  }
}

}  // namespace cellar
