#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace cellar::monitor {

// A small number that stays the same for the calling thread.
inline size_t ThreadNumber() {
  static std::atomic<size_t> threads = 0;
  thread_local size_t number = threads++;
  return number;
}

// A T for each thread that uses it, on cache lines of its own. Past kSlots threads some share one, and readers come
// from any thread, so T must itself be safe to share.
template <typename T>
class PerThread {
 public:
  PerThread() = default;
  PerThread(const PerThread&) = delete;
  PerThread& operator=(const PerThread&) = delete;
  ~PerThread() {
    for (const auto& slot : slots_) delete slot.load();
  }

  T& Mine() {
    std::atomic<Padded*>& slot = slots_[ThreadNumber() % kSlots];
    Padded* padded = slot.load(std::memory_order_acquire);
    if (padded) return padded->value;
    auto* const made = new Padded();
    if (slot.compare_exchange_strong(padded, made)) return made->value;
    delete made;
    return padded->value;
  }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const auto& slot : slots_) {
      if (Padded* const padded = slot.load(std::memory_order_acquire)) visit(padded->value);
    }
  }

 private:
  static constexpr size_t kSlots = 128;
  struct alignas(128) Padded {
    T value{};
  };

  std::array<std::atomic<Padded*>, kSlots> slots_{};
};

}  // namespace cellar::monitor
