#include "engine/embedded/token_records.h"

#include "base/bytes.h"
#include "base/error.h"
#include "engine/embedded/page_source.h"
#include "engine/embedded/store.h"
#include "model/token_use.h"

namespace cellar::embedded {
namespace {

constexpr const char* kForgottenKey = "s";
constexpr const char* kTimedPrefix = "t";
constexpr const char* kBarePrefix = "u";
constexpr size_t kTimedKeyBytes = 1 + sizeof(Timestamp) + sizeof(Digest);

Timestamp FirstAttemptIn(std::string_view key) {
  if (key.size() != kTimedKeyBytes) throw Error(Code::kCorruption, "the key of a retry token is damaged");
  return ReadBigEndian<Timestamp>(key.substr(1));
}

}  // namespace

void TokenRecords::Load() {
  Effort effort(Effort::Kind::kBlocking);
  rocksdb::PinnableSlice stored;
  if (ReadPage(store_.db(), kForgottenKey, false, effort, stored)) Publish(ForgottenTimes(stored.ToStringView()));
  PageSource timed(store_.db(), {kTimedPrefix, PrefixEnd(kTimedPrefix), nullptr, false}, effort);
  latest_recorded_.assign(RowLocks::kStripes,
                          timed.SeekBefore(PrefixEnd(kTimedPrefix)) ? FirstAttemptIn(timed.key()) : -1);
}

std::string TokenRecords::KeyOf(const Token& token) {
  std::string key;
  key.reserve(kTimedKeyBytes);
  key = token.first_attempt ? kTimedPrefix : kBarePrefix;
  if (token.first_attempt) AppendBigEndian(key, *token.first_attempt);
  key += BytesOf(token.id);
  return key;
}

bool TokenRecords::IsDead(std::string_view key, std::string_view record, const ForgottenTimes& forgotten,
                          Timestamp now) {
  return TokenUse::IsExpired(record, now) && (key.starts_with(kBarePrefix) || forgotten.Contains(FirstAttemptIn(key)));
}

bool TokenRecords::Find(const Token& token, Effort& effort, rocksdb::PinnableSlice& record) const {
  const std::optional<Timestamp> time = token.first_attempt;
  const bool may_exist = !time || *time <= latest_recorded_[RowLocks::IndexOf(BytesOf(token.id))];
  if (may_exist && ReadPage(store_.db(), KeyOf(token), true, effort, record)) return true;
  // Tested after the read, because a time is forgotten before its records go.
  if (time && *time <= latest_forgotten_ && forgotten().Contains(*time)) {
    throw Error(Code::kTokenExpired,
                "the records of retry tokens dated {} expired before the server's clock stepped back or its window "
                "grew; an earlier attempt may have been applied",
                *time);
  }
  return false;
}

void TokenRecords::Add(const Token& token, std::string_view record, rocksdb::WriteBatch& batch) {
  Timestamp& latest = latest_recorded_[RowLocks::IndexOf(BytesOf(token.id))];
  latest = std::max(latest, token.first_attempt.value_or(latest));
  Check(batch.Put(KeyOf(token), record));
}

std::vector<TokenRecords::KeyRange> TokenRecords::ReleaseExpired() {
  const Timestamp oldest_valid = std::max<Timestamp>(store_.now() - store_.token_window().count(), 0);
  const KeyRange timed{kTimedPrefix, kTimedPrefix + BigEndian(oldest_valid)};
  const KeyRange bare{kBarePrefix, PrefixEnd(kBarePrefix)};
  std::vector<KeyRange> ranges;
  if (ForgetTimedIn(timed)) ranges.push_back(timed);
  if (HasManyExpired(bare)) ranges.push_back(bare);
  return ranges;
}

// False if the range is empty.
bool TokenRecords::ForgetTimedIn(const KeyRange& range) {
  ForgottenTimes more = forgotten();
  {
    Effort effort(Effort::Kind::kBlocking);
    PageSource records(store_.db(), {range.low, range.high, nullptr, false}, effort);
    if (!records.Seek(range.low)) return false;
    const Timestamp first = FirstAttemptIn(records.key());
    more.Add(first, records.SeekBefore(range.high) ? FirstAttemptIn(records.key()) : first);
  }
  PageBatch batch;
  Check(batch.entries.Put(kForgottenKey, more.Encode()));
  store_.CommitAndSync(batch);
  Publish(std::move(more));
  return true;
}

// Compacting bare keys rewrites the live ones too, so it waits until a fair share would go. They sort by hash, which
// makes the first few a random sample.
bool TokenRecords::HasManyExpired(const KeyRange& range) const {
  constexpr int kSampleMax = 64;
  Effort effort(Effort::Kind::kBlocking);
  PageSource records(store_.db(), {range.low, range.high, nullptr, false}, effort);
  int seen = 0;
  int expired = 0;
  for (std::string key = range.low; seen < kSampleMax && records.Seek(key); ++seen) {
    expired += TokenUse::IsExpired(records.page(), store_.now()) ? 1 : 0;
    key = std::string(records.key()) + '\0';
  }
  return expired > seen / 4;
}

ForgottenTimes TokenRecords::forgotten() const {
  const std::lock_guard lock(mutex_);
  return forgotten_;
}

void TokenRecords::Publish(ForgottenTimes forgotten) {
  const std::lock_guard lock(mutex_);
  forgotten_ = std::move(forgotten);
  latest_forgotten_ = forgotten_.latest();
}

}  // namespace cellar::embedded
