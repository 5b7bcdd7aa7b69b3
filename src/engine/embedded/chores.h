#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <thread>

namespace cellar::embedded {

// Background work that nobody waits for, done in order on one thread. A chore that fails is logged.
class Chores {
 public:
  Chores() : thread_([this] { Serve(); }) {}
  Chores(const Chores&) = delete;
  Chores& operator=(const Chores&) = delete;
  ~Chores() { Stop(); }

  // Does nothing if a chore of that name is already waiting.
  void Add(const std::string& name, std::function<void()> chore);
  [[nodiscard]] size_t waiting() const;
  void AwaitIdle();
  // Waits for the chore in progress, and runs no more.
  void Stop();

 private:
  void Serve();

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::pair<std::string, std::function<void()>>> queue_;
  std::set<std::string> names_;
  bool busy_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace cellar::embedded
