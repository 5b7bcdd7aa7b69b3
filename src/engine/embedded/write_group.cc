#include "engine/embedded/write_group.h"

#include <algorithm>

#include "engine/embedded/page_source.h"

namespace cellar::embedded {
namespace {

// Enough to spread the cost of a RocksDB write, and few enough that no row's lock is held for long.
constexpr size_t kRowsMax = 32;
constexpr size_t kBytesMax = 256 * kKiB;

// The writer borrows the changes, so a decider's are left in `decided`.
WriteResult Run(const RowWrite& write, RowWriter& writer, std::vector<Change>& decided) {
  if (write.condition && !writer.Holds(*write.condition)) return {};
  if (!write.decider) {
    writer.Apply(write.changes);
    return {true, write.returns_cells ? writer.TakeResults() : std::vector<Cell>()};
  }
  Decision decision = write.decider->function(writer.ReadNewest(write.decider->columns));
  decided = std::move(decision.changes);
  for (const Change& change : decided) Validate(change);
  writer.Apply(decided);
  return {.applied = !decided.empty(), .reply = std::move(decision.reply)};
}

}  // namespace

std::unique_lock<std::timed_mutex> WriteGroup::Lock(RowLocks::Stripe& stripe) const {
  if (held_.empty()) return stripe.Lock(effort_);
  // A second write to a row, or with a token, has to read the first.
  const auto has_it = [&](const Held& held) {
    return held.stripe == &stripe || held.token_lock.mutex() == &stripe.mutex;
  };
  if (std::ranges::any_of(held_, has_it)) return {};
  return {stripe.mutex, std::try_to_lock};
}

bool WriteGroup::Admit(const RowWrite& write) {
  if (held_.size() == kRowsMax || batch_.entries.GetDataSize() > kBytesMax) return false;
  RowLocks::Stripe& stripe = store_.locks().StripeOf(write.row);
  std::unique_lock lock = Lock(stripe);
  if (!lock.owns_lock()) return false;
  std::unique_lock<std::timed_mutex> token_lock;
  if (write.token) {
    token_lock = Lock(store_.tokens().StripeOf(*write.token));
    if (!token_lock.owns_lock()) return false;
  }
  held_.push_back({&stripe, std::move(lock), std::move(token_lock), stripe.promised});
  fence_.Raise(stripe.promised);
  return true;
}

std::optional<WriteResult> WriteGroup::Replay(const Token& token, const TokenUse& use) {
  rocksdb::PinnableSlice record;
  if (!store_.tokens().Find(token, effort_, record)) return std::nullopt;
  if (record.size() > allowance_) throw NeedsMemory(record.size());
  // The record may be another row's, or an unsynced write's. Replays are rare enough to wait for everything.
  fence_.Raise(store_.db().GetLatestSequenceNumber());
  return use.Replay(record.ToStringView());
}

WriteResult WriteGroup::Apply(const RowWrite& write) {
  const Timestamp now = store_.now();
  std::optional<TokenUse> use;
  if (write.token) {
    // Before the table is looked up: the first answer stands whatever has become of the table since.
    use.emplace(*write.token, table_name_, write.row, now, store_.token_window());
    if (std::optional<WriteResult> first = Replay(*write.token, *use)) return std::move(*first);
  }
  // Looked up under the lock, so that no write by an old schema follows a change of it.
  const std::shared_ptr<const Catalog> catalog = store_.catalog();
  const Table& table = *catalog->EnabledTable(table_name_);
  std::vector<Change> decided;
  RowWriter writer(store_.EditingMeans(effort_, allowance_), store_.future_deletes(), table, write.row, now);
  WriteResult result = Run(write, writer, decided);
  if (!result.applied && !use) return result;
  AddToBatch([&] {
    if (result.applied) writer.WriteTo(batch_);
    if (use) store_.tokens().Add(*write.token, use->Record(result), batch_.entries);
  });
  const Durability durability = write.durability == Durability::kTableDefault ? table.durability : write.durability;
  held_.back().promises_sync = durability != Durability::kAsync;
  has_unawaited_write_ |= durability == Durability::kAsync;
  return result;
}

// Adds all or nothing.
void WriteGroup::AddToBatch(absl::FunctionRef<void()> add) {
  batch_.entries.SetSavePoint();
  const size_t tails = batch_.tails.size();
  try {
    add();
  } catch (...) {
    batch_.tails.resize(tails);
    Check(batch_.entries.RollbackToSavePoint());
    throw;
  }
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
