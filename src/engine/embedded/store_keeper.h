#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "base/executor.h"
#include "engine/embedded/options.h"
#include "engine/embedded/published.h"

namespace cellar::embedded {

class Store;

// Keeps a store open. When it fails, what is in memory may not be on disk, so it is closed and opened again: for
// reading only, as long as the disk is full or takes no writes.
class StoreKeeper {
 public:
  // Throws if the store cannot even be read.
  explicit StoreKeeper(Options options);
  StoreKeeper(const StoreKeeper&) = delete;
  StoreKeeper& operator=(const StoreKeeper&) = delete;
  ~StoreKeeper();

  // Hold a store for one call only: it cannot close before all have let go. These throw kUnavailable if there is none.
  std::shared_ptr<Store> BorrowToWrite();
  std::shared_ptr<Store> BorrowAtOnce();
  // Null instead.
  std::shared_ptr<Store> BorrowIfOpen();
  // Waits while the store is between two openings.
  Task<std::shared_ptr<Store>> BorrowToRead();

 private:
  enum class State : uint8_t { kWritable, kFailed, kReopening, kReadOnly, kClosed };

  [[nodiscard]] bool is_between_openings() const { return state_ == State::kFailed || state_ == State::kReopening; }
  [[nodiscard]] std::shared_ptr<Store> Lend(bool to_write) const;
  void Open(bool read_only);
  bool TryToStartReading(const std::string& failure);
  bool TryToOpen(bool read_only);
  void Close();
  void Settle(State state);
  void Recover(std::chrono::milliseconds& rest);
  void RecoverFromFailures();

  Options options_;
  std::unique_ptr<Store> store_;
  // The last write that a writable store had synced when it closed.
  std::optional<uint64_t> synced_;

  std::mutex mutex_;
  std::condition_variable changed_;
  State state_ = State::kReopening;
  // Counts the borrowers, and owns nothing: the last of them must not be the one to close the store.
  std::shared_ptr<Store> lent_;
  // `lent_` while the store is writable, for those who need no lock then.
  Published<Store> writable_;
  bool all_returned_ = true;
  std::vector<Continuation> waiting_readers_;
  std::string failure_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace cellar::embedded
