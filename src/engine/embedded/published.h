#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "monitor/per_thread.h"

namespace cellar::embedded {

// A shared pointer that every call copies and that rarely changes. Each thread has a lock and a reference count of its
// own, so copying it passes no cache line between cores.
template <typename T>
class Published {
 public:
  [[nodiscard]] std::shared_ptr<T> Get() const {
    Copy& copy = copies_.Mine();
    {
      const std::lock_guard lock(copy.mutex);
      if (copy.value) return copy.value;
    }
    const std::lock_guard lock(mutex_);
    const std::lock_guard copy_lock(copy.mutex);
    if (value_) copy.value = {std::make_shared<std::shared_ptr<T>>(value_), value_.get()};
    return copy.value;
  }

  // No later Get() returns the old value, and only those who have copied it still hold it.
  void Set(std::shared_ptr<T> value) {
    const std::lock_guard lock(mutex_);
    value_ = std::move(value);
    copies_.ForEach([](Copy& copy) {
      const std::lock_guard copy_lock(copy.mutex);
      copy.value.reset();
    });
  }

 private:
  struct Copy {
    std::mutex mutex;
    std::shared_ptr<T> value;
  };

  mutable std::mutex mutex_;
  std::shared_ptr<T> value_;
  mutable monitor::PerThread<Copy> copies_;
};

}  // namespace cellar::embedded
