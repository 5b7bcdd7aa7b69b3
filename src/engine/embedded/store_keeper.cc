#include "engine/embedded/store_keeper.h"

#include <spdlog/spdlog.h>

#include "base/error.h"
#include "engine/embedded/store.h"

namespace cellar::embedded {

StoreKeeper::StoreKeeper(Options options) : options_(std::move(options)) {
  Open();
  thread_ = std::thread([this] { ReopenOnFailure(); });
}

StoreKeeper::~StoreKeeper() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    changed_.notify_all();
  }
  thread_.join();
  Close();
}

std::shared_ptr<Store> StoreKeeper::Borrow() {
  const std::lock_guard lock(mutex_);
  if (!lent_ || !failure_.empty()) throw Error(Code::kUnavailable, "the store is reopening after a disk failure");
  return lent_;
}

void StoreKeeper::Open() {
  store_ = std::make_unique<Store>(options_, [this](const std::string& reason) {
    const std::lock_guard lock(mutex_);
    failure_ = reason;
    changed_.notify_all();
  });
  const std::lock_guard lock(mutex_);
  all_returned_ = false;
  lent_.reset(store_.get(), [this](Store* /*store*/) {
    const std::lock_guard returning(mutex_);
    all_returned_ = true;
    changed_.notify_all();
  });
}

void StoreKeeper::Close() {
  std::unique_lock lock(mutex_);
  std::shared_ptr<Store> last_loan = std::move(lent_);
  lock.unlock();
  last_loan.reset();
  lock.lock();
  changed_.wait(lock, [this] { return all_returned_; });
  lock.unlock();
  store_.reset();
}

void StoreKeeper::ReopenOnFailure() {
  constexpr std::chrono::seconds kRetryDelay(1);
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || !failure_.empty(); });
    if (stopping_) return;
    spdlog::error("the store failed and will reopen from disk: {}", failure_);
    lock.unlock();
    Close();
    lock.lock();
    failure_.clear();
    lock.unlock();
    try {
      Open();
      spdlog::info("the store has reopened");
      lock.lock();
    } catch (const Error& error) {
      lock.lock();
      failure_ = error.what();
      changed_.wait_for(lock, kRetryDelay, [this] { return stopping_; });
    }
  }
}

}  // namespace cellar::embedded
