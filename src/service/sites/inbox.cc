#include "service/sites/inbox.h"

namespace cellar::sites {

void Inbox::Add(const std::string& row) {
  {
    const std::lock_guard lock(mutex_);
    if (!rows_.empty() && rows_.back() == row) return;
    bytes_ += sizeof(std::string) + row.size();
    if (bytes_ <= bytes_max_) rows_.push_back(row);
    if (std::exchange(is_watched_, true)) return;
  }
  runtime_.executor().Post([this] { EmptyAndWatch(); });
}

void Inbox::Empty() {
  std::unique_lock lock(mutex_);
  const std::vector<std::string> rows = std::exchange(rows_, {});
  const bool is_complete = std::exchange(bytes_, 0) <= bytes_max_;
  lock.unlock();
  take_(rows, is_complete);
}

void Inbox::EmptyAndWatch() {
  {
    const std::lock_guard lock(mutex_);
    is_watched_ = bytes_ != 0;
    if (!is_watched_) return;
  }
  Empty();
  runtime_.At(runtime_.Now() + delay_, [this] { EmptyAndWatch(); });
}

}  // namespace cellar::sites
