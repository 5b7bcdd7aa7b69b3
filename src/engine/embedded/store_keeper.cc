#include "engine/embedded/store_keeper.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/error.h"
#include "engine/embedded/recovery.h"
#include "engine/embedded/store.h"

namespace cellar::embedded {
namespace {

using std::chrono::milliseconds;

// Each reopening ends the open scans, so a store that keeps failing is left to its readers for longer and longer.
constexpr milliseconds kRestMin(100);
constexpr milliseconds kRestMax(20'000);
constexpr milliseconds kSoundAfter(20'000);

milliseconds Longer(milliseconds rest) { return std::clamp(2 * rest, kRestMin, kRestMax); }

}  // namespace

StoreKeeper::StoreKeeper(Options options) : options_(std::move(options)) {
  try {
    Open(false);
  } catch (const Error& error) {
    if (error.code() != Code::kUnavailable || LacksPermissions(options_) || !TryToStartReading(error.what())) throw;
  }
  thread_ = std::thread([this] { RecoverFromFailures(); });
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

std::shared_ptr<Store> StoreKeeper::Lend(bool to_write) const {
  if (state_ == State::kWritable || (state_ == State::kReadOnly && !to_write)) return lent_;
  throw Error(Code::kUnavailable, "the store {} after a disk failure: {}",
              Public(state_ == State::kReadOnly ? "takes no writes" : "is reopening"), Public(failure_));
}

std::shared_ptr<Store> StoreKeeper::BorrowToWrite() {
  if (std::shared_ptr<Store> store = writable_.Get()) return store;
  const std::lock_guard lock(mutex_);
  return Lend(true);
}

std::shared_ptr<Store> StoreKeeper::BorrowAtOnce() {
  const std::lock_guard lock(mutex_);
  return Lend(false);
}

std::shared_ptr<Store> StoreKeeper::BorrowIfOpen() {
  const std::lock_guard lock(mutex_);
  return state_ == State::kWritable || state_ == State::kReadOnly ? lent_ : nullptr;
}

Task<std::shared_ptr<Store>> StoreKeeper::BorrowToRead() {
  struct Turn : std::suspend_always {
    StoreKeeper* keeper;
    std::shared_ptr<Store>* store;

    [[nodiscard]] bool await_suspend(std::coroutine_handle<> task) const {
      const std::lock_guard lock(keeper->mutex_);
      if (keeper->is_between_openings()) {
        keeper->waiting_readers_.emplace_back(task);
        return true;
      }
      *store = keeper->Lend(false);
      return false;
    }
  };
  std::shared_ptr<Store> store = writable_.Get();
  while (!store) {
    Turn turn{{}, this, &store};
    co_await turn;
  }
  co_return store;
}

void StoreKeeper::Open(bool read_only) {
  store_ = std::make_unique<Store>(options_, Reopening{synced_, read_only}, [this](const std::string& reason) {
    const std::lock_guard lock(mutex_);
    writable_.Set(nullptr);
    if (std::exchange(state_, State::kFailed) != State::kFailed) failure_ = reason;
    changed_.notify_all();
  });
  const std::lock_guard lock(mutex_);
  all_returned_ = false;
  lent_.reset(store_.get(), [this](Store* /*store*/) {
    const std::lock_guard returning(mutex_);
    all_returned_ = true;
    changed_.notify_all();
  });
  if (state_ != State::kFailed) Settle(read_only ? State::kReadOnly : State::kWritable);
}

bool StoreKeeper::TryToStartReading(const std::string& failure) {
  Close();
  failure_ = failure;
  try {
    SyncLogs(options_);
    Open(true);
  } catch (const Error&) {
    return false;
  }
  spdlog::error("the store has opened only for reading, and takes writes once the disk does: {}", failure);
  return true;
}

bool StoreKeeper::TryToOpen(bool read_only) {
  try {
    if (!read_only && !HasRoomToRecover(options_)) return false;
    Close();
    Open(read_only);
    spdlog::warn("the store has reopened{}", read_only ? " for reading, and takes writes once the disk does" : "");
    return true;
  } catch (const Error& error) {
    spdlog::error("the store cannot reopen{}: {}", read_only ? " even for reading" : "", error.what());
    if (!read_only) return false;
    const std::lock_guard lock(mutex_);
    failure_ = error.what();
    Settle(State::kClosed);
    return false;
  }
}

void StoreKeeper::Close() {
  std::unique_lock lock(mutex_);
  if (state_ != State::kFailed) state_ = State::kReopening;
  writable_.Set(nullptr);
  std::shared_ptr<Store> last_loan = std::move(lent_);
  lock.unlock();
  last_loan.reset();
  lock.lock();
  changed_.wait(lock, [this] { return all_returned_; });
  lock.unlock();
  if (store_ && !store_->is_read_only()) synced_ = store_->Stop();
  store_.reset();
  lock.lock();
  state_ = State::kReopening;
}

// Needs the lock.
void StoreKeeper::Settle(State state) {
  state_ = state;
  if (state == State::kWritable) writable_.Set(lent_);
  for (const Continuation& reader : std::exchange(waiting_readers_, {})) reader.Resume();
}

// Returns once the store is writable, or is to stop.
void StoreKeeper::Recover(milliseconds& rest) {
  for (bool is_rested = rest == milliseconds::zero();; is_rested = true) {
    const bool was_serving = store_ != nullptr;
    if (is_rested && TryToOpen(false)) return;
    if (!store_) {
      TryToOpen(true);
      if (was_serving || !store_) rest = Longer(rest);
    }
    std::unique_lock lock(mutex_);
    if (changed_.wait_for(lock, std::max(rest, kRestMin), [this] { return stopping_; })) return;
  }
}

void StoreKeeper::RecoverFromFailures() {
  milliseconds rest = milliseconds::zero();
  std::optional<std::chrono::steady_clock::time_point> recovered_at;
  if (store_->is_read_only()) {
    rest = kRestMin;
    Recover(rest);
  }
  while (true) {
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [this] { return stopping_ || state_ == State::kFailed; });
      if (stopping_) return;
      spdlog::error("the store failed and will reopen from disk: {}", failure_);
    }
    const bool is_relapse = recovered_at && std::chrono::steady_clock::now() - *recovered_at < kSoundAfter;
    rest = is_relapse ? Longer(rest) : milliseconds::zero();
    Close();
    Recover(rest);
    recovered_at = std::chrono::steady_clock::now();
  }
}

}  // namespace cellar::embedded
