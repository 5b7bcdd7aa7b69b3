#pragma once

#include <deque>
#include <functional>
#include <initializer_list>
#include <random>
#include <vector>

#include "base/executor.h"
#include "service/sites/runtime.h"

namespace cellar::test {

using sites::Duration;
using sites::Time;

// Time and chance for a simulation, and while it lives the thread's executor. All follow from the seed.
class Timeline final : public Executor {
 public:
  explicit Timeline(uint64_t seed) : random_(seed), previous_(MakeCurrent(this)) {}
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;
  ~Timeline() override { MakeCurrent(previous_); }

  [[nodiscard]] Time now() const { return now_; }
  void Post(std::function<void()> work) override { ready_.push_back(std::move(work)); }
  void At(Time time, std::function<void()> work);

  struct Pause : std::suspend_always {
    Timeline* timeline;
    Duration duration;
    void await_suspend(std::coroutine_handle<> task) const { timeline->At(timeline->now_ + duration, task); }
  };
  Pause Sleep(Duration duration) { return {{}, this, duration}; }

  // These are for the test itself, and not for tasks. The second aborts if the condition never comes to hold.
  void RunFor(Duration duration);
  void RunUntil(const std::function<bool()>& holds);
  void RunToEnd();
  template <typename T>
  T Await(Task<T> task) {
    bool is_done = false;
    [](Task<T>* awaited, bool* flag) -> Detached {
      Finished<T> finished{{}, awaited};
      co_await finished;
      *flag = true;
    }(&task, &is_done);
    RunUntil([&is_done] { return is_done; });
    return task.await_resume();
  }

  uint64_t Random() { return random_(); }
  size_t Below(size_t bound) { return random_() % bound; }
  // Never, for zero.
  bool OneIn(size_t times) { return times != 0 && Below(times) == 0; }
  Duration UpTo(Duration most) { return Duration(Below(most.count()) + 1); }
  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

 private:
  struct Event {
    Time time;
    uint64_t serial;
    std::function<void()> work;

    bool operator<(const Event& other) const { return std::tie(time, serial) > std::tie(other.time, other.serial); }
  };

  bool Step(Time limit);

  std::mt19937_64 random_;
  Executor* previous_;
  Time now_{std::chrono::hours(1)};
  uint64_t serials_ = 0;
  std::deque<std::function<void()>> ready_;
  std::vector<Event> heap_;
};

}  // namespace cellar::test
