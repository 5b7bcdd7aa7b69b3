#pragma once

#include <cstddef>
#include <deque>
#include <mutex>
#include <utility>

#include "base/executor.h"
#include "base/task.h"

namespace cellar {

// A number of bytes shared between threads, handed out as leases.
class Budget {
 public:
  explicit Budget(size_t bytes) : total_(bytes), free_(bytes) {}

  [[nodiscard]] size_t total() const { return total_; }
  [[nodiscard]] size_t used() const;

 private:
  friend class Lease;

  struct Waiter {
    size_t bytes;
    Continuation continuation;
  };

  bool TryTake(size_t bytes);
  bool TakeOrQueue(const Waiter& waiter);
  void Give(size_t bytes);

  size_t total_;
  mutable std::mutex mutex_;
  size_t free_;
  std::deque<Waiter> waiters_;
};

// A share of a budget, returned on destruction.
class Lease {
 public:
  explicit Lease(Budget& budget) : budget_(&budget) {}
  Lease(Lease&& other) noexcept : budget_(other.budget_), bytes_(std::exchange(other.bytes_, 0)) {}
  Lease& operator=(Lease&&) = delete;
  ~Lease() { Release(); }

  [[nodiscard]] size_t bytes() const { return bytes_; }
  [[nodiscard]] bool TryGrowTo(size_t bytes);

  // Waits its turn for `bytes`, or for the whole budget if that is less. It holds nothing while it waits, so
  // waiters cannot deadlock.
  Task<> WaitFor(size_t bytes);

  void Release() {
    if (bytes_ != 0) budget_->Give(std::exchange(bytes_, 0));
  }

 private:
  Budget* budget_;
  size_t bytes_ = 0;
};

}  // namespace cellar
