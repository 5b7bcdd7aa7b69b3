#pragma once

#include "base/executor.h"
#include "base/task.h"

namespace cellar {

// Lets the executor's other tasks go first. For a loop whose steps may each finish without waiting.
inline Task<> Yield() {
  struct Turn : std::suspend_always {
    static void await_suspend(std::coroutine_handle<> task) { Continuation(task).Resume(); }
  };
  const Turn turn;
  co_await turn;
}

}  // namespace cellar
