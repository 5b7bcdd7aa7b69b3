#include "engine/embedded/write_group.h"

#include <algorithm>

namespace cellar::embedded {
namespace {

// Enough to spread the cost of a RocksDB write, and few enough that no row's lock is held for long.
constexpr size_t kRowsMax = 32;
constexpr size_t kBytesMax = 256 * kKiB;

}  // namespace

bool WriteGroup::Admit(std::string_view row) {
  RowLocks::Stripe& stripe = store_.locks().StripeOf(row);
  // A second write to a row has to read the first.
  if (held_.size() == kRowsMax || batch_.entries.GetDataSize() > kBytesMax ||
      std::ranges::count(held_, &stripe, &Held::stripe) != 0) {
    return false;
  }
  std::unique_lock lock = held_.empty() ? stripe.Lock(effort_) : std::unique_lock(stripe.mutex, std::try_to_lock);
  if (!lock.owns_lock()) return false;
  held_.push_back({&stripe, std::move(lock), stripe.promised});
  fence_.Raise(stripe.promised);
  return true;
}

void WriteGroup::Change(std::string_view row, Durability durability, absl::FunctionRef<bool(RowWriter&)> change) {
  // Looked up under the lock, so that no write by an old schema follows a change of it.
  const std::shared_ptr<const Catalog> catalog = store_.catalog();
  const Table& table = *catalog->EnabledTable(table_name_);
  RowWriter writer(store_.EditingMeans(effort_, allowance_), store_.future_deletes(), table, row, store_.now());
  if (!change(writer)) return;
  batch_.entries.SetSavePoint();
  const size_t tails = batch_.tails.size();
  try {
    writer.WriteTo(batch_);
  } catch (...) {
    batch_.tails.resize(tails);
    Check(batch_.entries.RollbackToSavePoint());
    throw;
  }
  const bool sync = (durability == Durability::kTableDefault ? table.durability : durability) == Durability::kSync;
  held_.back().promises_sync = sync;
  has_unawaited_write_ |= !sync;
}

void WriteGroup::Commit() {
  Promise([](const Held& /*held*/) { return RowLocks::kBeingWritten; });
  try {
    store_.Commit(batch_, effort_);
  } catch (...) {
    Promise([](const Held& held) { return held.promised_before; });
    throw;
  }
  // Also when nothing changed: the same value may have been written without a sync.
  const Sequence written = store_.db().GetLatestSequenceNumber();
  Promise([&](const Held& /*held*/) {
    fence_.Raise(written);
    return written;
  });
  if (has_unawaited_write_) store_.syncer().SyncSoon();
}

void WriteGroup::Promise(absl::FunctionRef<Sequence(const Held&)> sequence) {
  for (const Held& held : held_) {
    if (held.promises_sync) held.stripe->promised = sequence(held);
  }
}

}  // namespace cellar::embedded
