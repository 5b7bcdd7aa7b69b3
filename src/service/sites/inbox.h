#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "service/sites/runtime.h"

namespace cellar::sites {

// Carries the names of rows from any thread to the runtime's, in bounded memory.
class Inbox {
 public:
  // `is_complete` is false if some rows did not fit.
  using Take = std::function<void(const std::vector<std::string>& rows, bool is_complete)>;

  Inbox(Runtime& runtime, Duration delay, size_t bytes_max, Take take)
      : runtime_(runtime), delay_(delay), bytes_max_(bytes_max), take_(std::move(take)) {}

  void Add(const std::string& row);
  // On the runtime's thread. It happens by itself, at most `delay` after a row is added.
  void Empty();

 private:
  void EmptyAndWatch();

  Runtime& runtime_;
  Duration delay_;
  size_t bytes_max_;
  Take take_;
  std::mutex mutex_;
  std::vector<std::string> rows_;
  size_t bytes_ = 0;
  // While rows keep coming the thread looks by the clock, and writers need not wake it.
  bool is_watched_ = false;
};

}  // namespace cellar::sites
