#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "monitor/per_thread.h"
#include "service/sites/runtime.h"

namespace cellar::sites {

// Carries the names of rows from any thread to the runtime's, in bounded memory. Each thread has a tray of its own.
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
  struct Tray {
    std::mutex mutex;
    std::vector<std::string> rows;
    bool is_complete = true;
    size_t bytes = 0;
    // The part of them that is in `bytes_`.
    size_t counted_bytes = 0;
    // While rows keep coming the runtime's thread looks by the clock, and the writer need not wake it.
    bool is_watched = false;
  };

  void Empty(Tray& tray);
  void EmptyAndWatch(Tray& tray);

  Runtime& runtime_;
  Duration delay_;
  size_t bytes_max_;
  Take take_;
  monitor::PerThread<Tray> trays_;
  std::atomic<size_t> bytes_ = 0;
};

}  // namespace cellar::sites
