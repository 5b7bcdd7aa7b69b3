#include "engine/embedded/gaps.h"

#include <algorithm>
#include <limits>

namespace cellar::embedded {
namespace {

constexpr rocksdb::SequenceNumber kNotYet = std::numeric_limits<rocksdb::SequenceNumber>::max();
constexpr size_t kGapsMax = 32;
// Every write pays a little for the gaps, so they go when no read has a use for them.
constexpr size_t kWritesSinceUseMax = 100'000;

class Narrowing final : public rocksdb::WriteBatch::Handler {
 public:
  explicit Narrowing(std::vector<Gaps::Gap>& gaps) : gaps_(gaps) {}

  void Put(const rocksdb::Slice& key, const rocksdb::Slice& /*page*/) override {
    for (Gaps::Gap& gap : gaps_) {
      if (gap.low <= key.ToStringView() && key.ToStringView() < gap.high) gap.high = key.ToStringView();
    }
  }

 private:
  std::vector<Gaps::Gap>& gaps_;
};

}  // namespace

std::vector<Gaps::Gap> Gaps::Within(std::string_view low, std::string_view high, rocksdb::SequenceNumber sequence) {
  std::vector<Gap> found;
  if (!has_gaps_) return found;
  const std::lock_guard lock(mutex_);
  for (const Gap& gap : gaps_) {
    if (gap.since <= sequence && gap.low < high && low < gap.high) found.push_back(gap);
  }
  if (!found.empty()) writes_since_use_ = 0;
  return found;
}

void Gaps::MakeRoomFor(const rocksdb::WriteBatch& batch) {
  if (!has_gaps_) return;
  const std::lock_guard lock(mutex_);
  Narrowing narrowing(gaps_);
  if (++writes_since_use_ > kWritesSinceUseMax || !batch.Iterate(&narrowing).ok()) {
    gaps_.clear();
    has_gaps_ = false;
  }
}

void Gaps::Learn(const std::string& low, const std::string& high, absl::FunctionRef<Gap()> look) {
  std::unique_lock lock(mutex_);
  // The latest with this start stays, for the reads whose snapshots are older than the new one.
  const auto is_same = [&](const Gap& gap) { return gap.low == low && gap.since != kNotYet; };
  auto older = std::ranges::count_if(gaps_, is_same) - 1;
  std::erase_if(gaps_, [&](const Gap& gap) { return gap.since == kNotYet || (is_same(gap) && older-- > 0); });
  if (gaps_.size() == kGapsMax) gaps_.erase(gaps_.begin());
  gaps_.push_back({low, high, kNotYet});
  has_gaps_ = true;
  writes_since_use_ = 0;
  lock.unlock();
  const Gap seen = look();
  lock.lock();
  if (gaps_.empty()) return;
  gaps_.back().high = std::min(gaps_.back().high, seen.high);
  gaps_.back().since = seen.since;
}

std::string_view PastGaps(const std::vector<Gaps::Gap>& gaps, std::string_view key) {
  for (const Gaps::Gap& gap : gaps) {
    if (gap.low <= key && key < gap.high) key = gap.high;
  }
  return key;
}

std::string_view BeforeGaps(const std::vector<Gaps::Gap>& gaps, std::string_view key) {
  for (const Gaps::Gap& gap : gaps) {
    if (gap.low < key && key <= gap.high) key = gap.low;
  }
  return key;
}

}  // namespace cellar::embedded
