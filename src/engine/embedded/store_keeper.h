#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "engine/embedded/options.h"

namespace cellar::embedded {

class Store;

// Keeps a store open. When it fails, what is in memory may not be on disk, so it is closed and opened again.
class StoreKeeper {
 public:
  // Throws if the first opening fails.
  explicit StoreKeeper(Options options);
  StoreKeeper(const StoreKeeper&) = delete;
  StoreKeeper& operator=(const StoreKeeper&) = delete;
  ~StoreKeeper();

  // Hold it for one call only: a failed store cannot close before all have let go. Throws kUnavailable meanwhile.
  std::shared_ptr<Store> Borrow();

 private:
  void Open();
  void Close();
  void ReopenOnFailure();

  Options options_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::unique_ptr<Store> store_;
  // Counts the borrowers, and owns nothing: the last of them must not be the one to close the store.
  std::shared_ptr<Store> lent_;
  bool all_returned_ = true;
  std::string failure_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace cellar::embedded
