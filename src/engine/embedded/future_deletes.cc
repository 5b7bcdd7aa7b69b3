#include "engine/embedded/future_deletes.h"

#include "base/bytes.h"
#include "base/race_check.h"
#include "engine/embedded/page_source.h"

namespace cellar::embedded {
namespace {

constexpr const char* kKey = "d";
// A client whose clock runs ahead then costs one write in this long, and not one for each delete.
constexpr Timestamp kMarginMs = 60'000;

}  // namespace

FutureDeletes::FutureDeletes(rocksdb::DB& db) : db_(db) {
  Effort effort(Effort::Kind::kBlocking);
  rocksdb::PinnableSlice stored;
  if (!ReadPage(db, kKey, false, effort, stored)) return;
  all_past_at_ = stored.size() == sizeof(Timestamp) ? ReadBigEndian<Timestamp>(stored.ToStringView()) : kEndOfTime;
}

void FutureDeletes::Expect(Timestamp timestamp, const Effort& effort) {
  if (timestamp <= all_past_at_) return;
  if (!effort.may_block()) throw Pause();
  const std::lock_guard lock(mutex_);
  if (timestamp <= all_past_at_) return;
  const Timestamp later = std::min(timestamp, kEndOfTime - kMarginMs) + kMarginMs;
  // It is in the log before the delete is, so the same sync covers both.
  Check(WithoutRaceCheck([&] { return db_.Put({}, kKey, BigEndian(later)); }));
  all_past_at_ = later;
}

}  // namespace cellar::embedded
