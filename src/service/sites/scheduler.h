#pragma once

#include <atomic>
#include <exception>
#include <list>
#include <memory>
#include <vector>

#include "base/concurrency.h"
#include "service/sites/runtime.h"

namespace cellar::sites {

// Ends a task of a scheduler that is stopping. Not an Error, so that nothing takes it for a reason to try again.
struct Stopped : std::exception {};

class Sleeper;

// What tasks wait on until something has changed.
class Signal {
 public:
  void Notify();

 private:
  friend class Scheduler;
  std::vector<std::shared_ptr<Sleeper>> sleepers_;
};

// Runs tasks that last until Stop(), on the runtime's thread. Its waits throw Stopped.
class Scheduler {
 public:
  explicit Scheduler(Runtime& runtime) : runtime_(runtime) {}

  // The task must catch its Errors.
  Detached Spawn(Task<> task);
  Task<> Sleep(Duration duration);
  Task<> Wait(Signal& signal);
  Task<> Wait(Signal& signal, Duration at_most);
  void ThrowIfStopped() const;

  // Returns when every task has ended.
  Task<> Stop();

  [[nodiscard]] bool is_stopped() const { return is_stopped_; }
  [[nodiscard]] Time Now() const { return runtime_.Now(); }

 private:
  Task<> Await(std::shared_ptr<Sleeper> sleeper);

  Runtime& runtime_;
  std::atomic<bool> is_stopped_ = false;
  std::list<std::shared_ptr<Sleeper>> sleepers_;
  Countdown running_;
};

}  // namespace cellar::sites
