#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace cellar {

// Runs a server's backups, one at a time on a thread of their own. Callable from any thread.
class Backups {
 public:
  // Told how much has been copied, and returns whether to go on.
  using Watcher = std::function<bool(uint64_t bytes)>;
  // Takes a backup, then keeps only that many, and returns a line that says what it did.
  using Take = std::function<std::string(std::optional<size_t> keep, const Watcher& watcher)>;

  struct Job {
    enum class State : uint8_t { kRunning, kDone, kFailed };

    // Never that of another job, even after a restart.
    std::string id;
    State state = State::kRunning;
    uint64_t copied_bytes = 0;
    std::string outcome{};
  };

  // Call one of these before serving.
  void Allow(Take take) { take_ = std::move(take); }
  void Refuse(std::string reason) { refusal_ = std::move(reason); }

  // Throws kUnsupported if they are refused, and kUnavailable while one is running.
  Job Start(std::optional<size_t> keep);
  // Only the latest few are remembered.
  [[nodiscard]] std::optional<Job> Find(std::string_view id) const;

 private:
  void Run(std::optional<size_t> keep, const std::stop_token& stop);

  Take take_;
  std::string refusal_;
  mutable std::mutex mutex_;
  std::vector<Job> jobs_;
  std::jthread thread_;
};

}  // namespace cellar
