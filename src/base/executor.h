#pragma once

#include <condition_variable>
#include <coroutine>
#include <deque>
#include <functional>
#include <mutex>

#include "base/task.h"

namespace cellar {

// A thread that runs tasks. Whatever suspends a task hands it back to that task's executor.
class Executor {
 public:
  virtual ~Executor() = default;

  // Callable from any thread.
  virtual void Post(std::function<void()> work) = 0;

  static Executor& Current() { return *current; }

 protected:
  static Executor* MakeCurrent(Executor* executor) { return std::exchange(current, executor); }

 private:
  static inline thread_local Executor* current = nullptr;
};

// A suspended task and the place to resume it.
struct Continuation {
  Continuation() = default;
  explicit Continuation(std::coroutine_handle<> suspended) : executor(&Executor::Current()), task(suspended) {}

  void Resume() const {
    executor->Post([suspended = task] { suspended.resume(); });
  }

  Executor* executor = nullptr;
  std::coroutine_handle<> task;
};

// Makes the calling thread an executor for as long as it lives.
class BlockingExecutor final : public Executor {
 public:
  BlockingExecutor() : previous_(MakeCurrent(this)) {}
  BlockingExecutor(const BlockingExecutor&) = delete;
  BlockingExecutor& operator=(const BlockingExecutor&) = delete;
  ~BlockingExecutor() override { MakeCurrent(previous_); }

  void Post(std::function<void()> work) override;
  void RunOne();

 private:
  Executor* previous_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> queue_;
};

// Awaits a task, and leaves its result in it.
template <typename T>
struct Finished : std::suspend_never {
  Task<T>* task;
  bool await_ready() { return task->await_ready(); }
  void await_suspend(std::coroutine_handle<> caller) { task->await_suspend(caller); }
};

// Runs a task to its end, on a thread that may block.
template <typename T>
T RunBlocking(Task<T> task) {
  BlockingExecutor executor;
  bool done = false;
  [](Task<T>* awaited, bool* flag) -> Detached {
    Finished<T> finished{{}, awaited};
    co_await finished;
    *flag = true;
  }(&task, &done);
  while (!done) executor.RunOne();
  return task.await_resume();
}

}  // namespace cellar
