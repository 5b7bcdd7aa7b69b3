#include "service/sites/inbox.h"

namespace cellar::sites {
namespace {

// A tray adds to the sum only once it has this share of the limit, so writers rarely touch what others do.
constexpr size_t kStepsPerLimit = 1024;

}  // namespace

void Inbox::Add(const std::string& row) {
  Tray& tray = trays_.Mine();
  {
    const std::lock_guard lock(tray.mutex);
    if (!tray.rows.empty() && tray.rows.back() == row) return;
    tray.bytes += sizeof(std::string) + row.size();
    if (tray.bytes - tray.counted_bytes > bytes_max_ / kStepsPerLimit)
      bytes_ += tray.bytes - std::exchange(tray.counted_bytes, tray.bytes);
    tray.is_complete &= bytes_ <= bytes_max_;
    if (tray.is_complete) tray.rows.push_back(row);
    if (std::exchange(tray.is_watched, true)) return;
  }
  runtime_.executor().Post([this, &tray] { EmptyAndWatch(tray); });
}

void Inbox::Empty() {
  trays_.ForEach([this](Tray& tray) { Empty(tray); });
}

void Inbox::Empty(Tray& tray) {
  std::unique_lock lock(tray.mutex);
  const std::vector<std::string> rows = std::exchange(tray.rows, {});
  const bool is_complete = std::exchange(tray.is_complete, true);
  tray.bytes = 0;
  if (tray.counted_bytes != 0) bytes_ -= std::exchange(tray.counted_bytes, 0);
  lock.unlock();
  take_(rows, is_complete);
}

void Inbox::EmptyAndWatch(Tray& tray) {
  {
    const std::lock_guard lock(tray.mutex);
    tray.is_watched = tray.bytes != 0;
    if (!tray.is_watched) return;
  }
  Empty(tray);
  runtime_.At(runtime_.Now() + delay_, [this, &tray] { EmptyAndWatch(tray); });
}

}  // namespace cellar::sites
