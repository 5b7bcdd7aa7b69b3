#pragma once

#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

#include "base/executor.h"
#include "base/task.h"

namespace cellar {

// Posts the work once the current executor has done what is ready, along with whatever else that gave for the same
// target. Waking a thread for each piece would cost more than most pieces do.
void PostTogether(Executor& target, std::function<void()> work);

// Runs a task on another executor, and gives its result to the caller on the caller's own.
template <typename T>
Task<T> RunOn(Executor& executor, Task<T> task) {
  struct Visit : std::suspend_always {
    Visit(Executor& host, Task<T>& guest) : executor(host), task(guest) {}

    void await_suspend(std::coroutine_handle<> suspended) {
      caller = Continuation(suspended);
      PostTogether(executor, [this] { Run(); });
    }

    Detached Run() {
      Finished<T> finished{{}, &task};
      co_await finished;
      PostTogether(*caller.executor, [suspended = caller.task] { suspended.resume(); });
    }

    Executor& executor;
    Task<T>& task;
    Continuation caller;
  };
  Visit visit(executor, task);
  co_await visit;
  co_return task.await_resume();
}

// Lets one task wait for a number of things to finish on its own thread.
class Countdown {
 public:
  void Add() { ++left_; }
  // The last one resumes the waiting task, which may destroy this, before it returns.
  void Finish() {
    if (--left_ == 0 && waiting_) std::exchange(waiting_, {}).resume();
  }

  [[nodiscard]] bool await_ready() const { return left_ == 0; }
  void await_suspend(std::coroutine_handle<> task) { waiting_ = task; }
  void await_resume() const {}

 private:
  size_t left_ = 0;
  std::coroutine_handle<> waiting_;
};

// Tasks that run side by side on one thread. Join() them before they, or what they borrow, are destroyed.
class TaskGroup {
 public:
  Detached Start(Task<> task) {
    running_.Add();
    try {
      co_await task;
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
    }
    running_.Finish();
  }

  // Waits for all, and then throws the first failure.
  Task<> Join() {
    Countdown& running = running_;
    co_await running;
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  Countdown running_;
  std::exception_ptr failure_;
};

}  // namespace cellar
