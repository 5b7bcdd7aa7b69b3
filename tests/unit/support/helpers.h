#pragma once

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <optional>
#include <thread>

#include "base/error.h"
#include "base/executor.h"

namespace cellar::test {

class TemporaryDirectory {
 public:
  TemporaryDirectory() : path_(std::filesystem::temp_directory_path() / "cellar-test-XXXXXX") {
    if (!::mkdtemp(path_.data())) throw Error(Code::kInternal, "cannot create {}: {}", path_, LastSystemError());
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() { std::filesystem::remove_all(path_); }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// The code of the Error that `call` throws, if it throws.
inline std::optional<Code> FailureOf(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.code();
  }
  return std::nullopt;
}

// Waits for another thread's work. The deadline only keeps a failing test from hanging.
inline bool Eventually(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

// A task that has run until it first has to wait. `executor` must be the thread's current one.
template <typename T = void>
class Started {
 public:
  Started(BlockingExecutor& executor, Task<T> task)
      : executor_(executor), task_(std::move(task)), done_(task_.await_ready()) {
    if (!done_) Watch();
  }
  Started(const Started&) = delete;
  Started& operator=(const Started&) = delete;

  [[nodiscard]] bool done() const { return done_; }

  // Runs the executor until the task ends. Call it before this is destroyed.
  T Finish() {
    while (!done_) executor_.RunOne();
    return task_.await_resume();
  }

 private:
  Detached Watch() {
    struct End : std::suspend_always {
      Task<T>* task;
      void await_suspend(std::coroutine_handle<> watcher) const { task->await_suspend(watcher); }
    };
    End end{{}, &task_};
    co_await end;
    done_ = true;
  }

  BlockingExecutor& executor_;
  Task<T> task_;
  bool done_;
};

}  // namespace cellar::test
