#pragma once

#include <rocksdb/db.h>

#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "engine/embedded/forgotten_times.h"
#include "engine/embedded/row_locks.h"
#include "model/token.h"

// The records of retry tokens are RocksDB entries of their own, which no table owns. This is stored: never reorder it.
//
//   key := 't' first_attempt:i64 id:16     a timed token
//        | 'u' id:16                       a bare key
//        | 's'                             ForgottenTimes
//
// So new timed tokens are written in order, and the expired ones are one range.
namespace cellar::embedded {

class Store;

// Callable from any thread.
class TokenRecords {
 public:
  struct KeyRange {
    std::string low;
    std::string high;
  };

  explicit TokenRecords(Store& store) : store_(store) {}
  // Call this once the database is open, before anything else.
  void Load();

  static std::string KeyOf(const Token& token);
  static bool IsTimedKey(std::string_view key) { return key.starts_with('t'); }
  static bool IsRecordKey(std::string_view key) { return IsTimedKey(key) || key.starts_with('u'); }
  // Whether compaction may drop the record. Throws kCorruption.
  static bool IsDead(std::string_view key, std::string_view record, const ForgottenTimes& forgotten, Timestamp now);

  // Orders the uses of a token, which a mistaken client may make on different rows.
  RowLocks::Stripe& StripeOf(const Token& token) { return locks_.StripeOf(BytesOf(token.id)); }
  // These two need the stripe's lock. Find() throws kTokenExpired if there is no record but there may have been one.
  bool Find(const Token& token, Effort& effort, rocksdb::PinnableSlice& record) const;
  void Add(const Token& token, std::string_view record, rocksdb::WriteBatch& batch);

  // Lets compaction drop the expired records, and returns the ranges in which it should. One caller at a time.
  std::vector<KeyRange> ReleaseExpired();
  [[nodiscard]] ForgottenTimes forgotten() const;

 private:
  void Publish(ForgottenTimes forgotten);
  bool ForgetTimedIn(const KeyRange& range);
  [[nodiscard]] bool HasManyExpired(const KeyRange& range) const;

  Store& store_;
  RowLocks locks_;
  // For each stripe, a time that none of its timed tokens is later than. Most new ones are, and need no lookup.
  std::vector<Timestamp> latest_recorded_;
  mutable std::mutex mutex_;
  ForgottenTimes forgotten_;
  // Spares nearly every write the mutex.
  std::atomic<Timestamp> latest_forgotten_ = -1;
};

}  // namespace cellar::embedded
