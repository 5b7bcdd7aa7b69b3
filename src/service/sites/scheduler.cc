#include "service/sites/scheduler.h"

#include "base/yield.h"

namespace cellar::sites {

class Sleeper : public std::suspend_always {
 public:
  void await_suspend(std::coroutine_handle<> task) { waiting_ = Continuation(task); }
  [[nodiscard]] bool is_awake() const { return !waiting_.task; }

  void Wake() {
    if (!is_awake()) std::exchange(waiting_, {}).Resume();
  }

 private:
  Continuation waiting_;
};

void Signal::Notify() {
  for (const std::shared_ptr<Sleeper>& sleeper : sleepers_) sleeper->Wake();
  sleepers_.clear();
}

Detached Scheduler::Spawn(Task<> task) {
  running_.Add();
  try {
    co_await task;
  } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): it has done its job by unwinding.
  }
  running_.Finish();
}

void Scheduler::ThrowIfStopped() const {
  if (is_stopped_) throw Stopped();
}

Task<> Scheduler::Await(std::shared_ptr<Sleeper> sleeper) {
  ThrowIfStopped();
  const auto place = sleepers_.insert(sleepers_.end(), sleeper);
  Sleeper& awaited = *sleeper;
  co_await awaited;
  sleepers_.erase(place);
  ThrowIfStopped();
}

Task<> Scheduler::Sleep(Duration duration) {
  const auto sleeper = std::make_shared<Sleeper>();
  runtime_.At(Now() + duration, [sleeper] { sleeper->Wake(); });
  return Await(sleeper);
}

Task<> Scheduler::Wait(Signal& signal) { return Await(signal.sleepers_.emplace_back(std::make_shared<Sleeper>())); }

Task<> Scheduler::Wait(Signal& signal, Duration at_most) {
  std::erase_if(signal.sleepers_, [](const auto& sleeper) { return sleeper->is_awake(); });
  const auto sleeper = signal.sleepers_.emplace_back(std::make_shared<Sleeper>());
  runtime_.At(Now() + at_most, [sleeper] { sleeper->Wake(); });
  return Await(sleeper);
}

Task<> Scheduler::Stop() {
  is_stopped_ = true;
  for (const std::shared_ptr<Sleeper>& sleeper : sleepers_) sleeper->Wake();
  Countdown& running = running_;
  co_await running;
  // The last task's frame is still on the stack.
  co_await Yield();
}

}  // namespace cellar::sites
