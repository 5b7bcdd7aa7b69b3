#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>

#include "service/keys/index_term.h"
#include "service/keys/key_name.h"
#include "service/keys/key_store.h"

// The entries of secondary indexes. This is stored: never change it.
//
//   row       := shard:u8 part(type) part(bucket) part(index) part(sort_key) key
//   qualifier := write_id:u64
//   value     := time_us:u64 [mark:u64]
//
// The shard is a hash of all but the key, so an exact match reads one shard.
//
// No write spans rows, so an entry is only a hint, which queries check against the object. It is added before its
// sibling is stored, and belongs to that one write. A replaced sibling never returns, so withdrawing its entries cannot
// harm a later write of the same term.
//
// An entry whose sibling is not stored was left by a crash, or its write is still under way. Reclaim() marks it, then
// reads the object, and deletes it only if the sibling is missing and the mark is still there. Confirm() follows the
// write, and adds again what is marked or gone. If Confirm() saw no mark, then Reclaim() reads the object after the
// write, and finds the sibling. So no clock or timeout is trusted. A writer that dies before Confirm() has acknowledged
// nothing, and has withdrawn nothing: the entries of the write that it replaced stay while the object has their terms.
namespace cellar {

class IndexEntries {
 public:
  // An entry younger than `patience` is left alone, as its write is probably under way.
  explicit IndexEntries(KeyStore& store, std::chrono::seconds patience = std::chrono::minutes(1))
      : store_(store), patience_(patience) {}

  // Creates the table if need be. Call it once, before anything else.
  Task<> Start();

  // The terms must be normal. Withdraw() does not wait for the disk, and never fails: what it leaves is reclaimed.
  Task<> Add(const KeyName& key, uint64_t write_id, std::span<const IndexTerm> terms);
  Task<> Confirm(const KeyName& key, uint64_t write_id, std::span<const IndexTerm> terms);
  Task<> Withdraw(const KeyName& key, uint64_t write_id, std::span<const IndexTerm> terms);

  // An entry that a query found without its sibling.
  struct Stray {
    std::string key_row;
    std::string row;
    uint64_t write_id;
    uint64_t time_us;
  };
  static Stray StrayOf(std::string key_row, std::string row, const CellView& cell);
  // Like Withdraw(), it never fails.
  Task<> Reclaim(std::vector<Stray> strays);

  // What the rows of one index, and of one of its terms, have after the shard.
  static std::string IndexPrefix(const BucketName& bucket, std::string_view index);
  static std::string TermPrefix(const BucketName& bucket, const IndexTerm& term);
  static int ShardOf(std::string_view term_prefix);

  [[nodiscard]] const TableName& table() const { return table_; }

 private:
  Task<> Write(std::span<const RowWrite> writes);
  Task<> DeleteUnclaimed(std::span<const Stray> strays);

  KeyStore& store_;
  std::chrono::seconds patience_;
  TableName table_ = TableName::Internal("indexes");
};

}  // namespace cellar
