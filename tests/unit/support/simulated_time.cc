#include "support/simulated_time.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace cellar::test {

void Timeline::At(Time time, std::function<void()> work) {
  heap_.push_back({std::max(time, now_), ++serials_, std::move(work)});
  std::push_heap(heap_.begin(), heap_.end());
}

bool Timeline::Step(Time limit) {
  std::function<void()> work;
  if (!ready_.empty()) {
    work = std::move(ready_.front());
    ready_.pop_front();
  } else if (!heap_.empty() && heap_.front().time <= limit) {
    std::pop_heap(heap_.begin(), heap_.end());
    now_ = heap_.back().time;
    work = std::move(heap_.back().work);
    heap_.pop_back();
  } else {
    return false;
  }
  work();
  return true;
}

void Timeline::RunFor(Duration duration) {
  const Time end = now_ + duration;
  while (Step(end)) continue;
  now_ = end;
}

void Timeline::RunUntil(const std::function<bool()>& holds) {
  const Time end = now_ + std::chrono::minutes(10);
  while (!holds()) {
    if (Step(end)) continue;
    // Its frame is still in use, so there is no unwinding.
    fmt::print(stderr, "a task of the simulation never ends\n");
    std::abort();
  }
}

void Timeline::RunToEnd() {
  while (Step(Time::max())) continue;
}

}  // namespace cellar::test
