#include "service/keys/index_entries.h"

#include <absl/random/random.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/ordered_bytes.h"
#include "model/cell_sink.h"
#include "service/internal_tables.h"
#include "service/keys/description.h"
#include "service/keys/roots.h"

namespace cellar {
namespace {

constexpr std::string_view kFamily = "i";

Column ColumnOf(uint64_t write_id) { return {std::string(kFamily), BigEndian(write_id)}; }

std::string EntryRow(const KeyName& key, const IndexTerm& term) {
  const std::string prefix = IndexEntries::TermPrefix(key.bucket, term);
  return static_cast<char>(IndexEntries::ShardOf(prefix)) + prefix + key.key;
}

// Each entry repeats the names, so a small request can make megabytes of them. They are built a batch at a time.
std::vector<std::span<const IndexTerm>> BatchesOf(const KeyName& key, std::span<const IndexTerm> terms) {
  constexpr size_t kBatchBytes = 128 * kKiB;
  const size_t bytes_each = sizeof(RowWrite) + key.bucket.type.size() + key.bucket.name.size() + key.key.size();
  std::vector<std::span<const IndexTerm>> batches;
  while (!terms.empty()) {
    size_t count = 0;
    for (size_t bytes = 0; count < terms.size() && bytes < kBatchBytes; ++count) {
      bytes += bytes_each + terms[count].index.size() + terms[count].term.size();
    }
    batches.push_back(terms.first(count));
    terms = terms.subspan(count);
  }
  return batches;
}

std::vector<RowWrite> WritesOf(const KeyName& key, std::span<const IndexTerm> terms, const Change& change,
                               Durability durability) {
  std::vector<RowWrite> writes;
  writes.reserve(terms.size());
  for (const IndexTerm& term : terms) writes.push_back({EntryRow(key, term), {change}, {}, durability});
  return writes;
}

// The request that tidies up has its answer already.
Task<> Tidy(Task<> tidying) {
  try {
    co_await tidying;
  } catch (const Error& error) {
    spdlog::warn("stale index entries were left for later: {}", error.what());
  }
}

}  // namespace

std::string IndexEntries::IndexPrefix(const BucketName& bucket, std::string_view index) {
  std::string prefix = BucketPrefix(0, bucket).substr(1);
  AppendPart(prefix, index);
  return prefix;
}

std::string IndexEntries::TermPrefix(const BucketName& bucket, const IndexTerm& term) {
  std::string prefix = IndexPrefix(bucket, term.index);
  AppendPart(prefix, term.SortKey());
  return prefix;
}

int IndexEntries::ShardOf(std::string_view term_prefix) { return static_cast<int>(StableHash(term_prefix) % kShards); }

Task<> IndexEntries::Start() {
  return EnsureInternalTable(store_.engine(), table_, {std::string(kFamily)}, ShardSplitKeys());
}

Task<> IndexEntries::Write(std::span<const RowWrite> writes) {
  if (writes.empty()) co_return;
  const std::vector<WriteResult> results = co_await store_.engine().Write(table_, writes);
  for (const WriteResult& result : results) {
    if (result.failure) std::rethrow_exception(result.failure);
  }
}

Task<> IndexEntries::Add(const KeyName& key, uint64_t write_id, std::span<const IndexTerm> terms) {
  for (const std::span<const IndexTerm> batch : BatchesOf(key, terms)) {
    const Change put{ChangeKind::kPut, ColumnOf(write_id), BigEndian(store_.host().WallMicros())};
    const std::vector<RowWrite> writes = WritesOf(key, batch, put, Durability::kSync);
    co_await Write(writes);
  }
}

Task<> IndexEntries::Confirm(const KeyName& key, uint64_t write_id, std::span<const IndexTerm> terms) {
  for (const std::span<const IndexTerm> batch : BatchesOf(key, terms)) {
    const auto selection = std::make_shared<Selection>();
    selection->columns.Add(kFamily, BigEndian(write_id));
    std::vector<Get> gets;
    for (const IndexTerm& term : batch) gets.push_back({EntryRow(key, term), selection});
    size_t unmarked = 0;
    CellSink sink([&](const CellView& cell, RowSink& /*sink*/) {
      if (cell.value.size() == sizeof(uint64_t)) ++unmarked;
    });
    co_await store_.engine().Read(table_, gets, sink);
    if (unmarked != batch.size()) co_await Add(key, write_id, batch);
  }
}

Task<> IndexEntries::Withdraw(const KeyName& key, uint64_t write_id, std::span<const IndexTerm> terms) {
  for (const std::span<const IndexTerm> batch : BatchesOf(key, terms)) {
    const Change removal{ChangeKind::kDeleteColumn, ColumnOf(write_id)};
    const std::vector<RowWrite> writes = WritesOf(key, batch, removal, Durability::kAsync);
    co_await Tidy(Write(writes));
  }
}

IndexEntries::Stray IndexEntries::StrayOf(std::string key_row, std::string row, const CellView& cell) {
  return {std::move(key_row), std::move(row), ReadBigEndian<uint64_t>(cell.qualifier),
          ReadBigEndian<uint64_t>(cell.value)};
}

Task<> IndexEntries::Reclaim(std::vector<Stray> strays) {
  // A time far ahead is from a wrong clock, and is no reason to wait.
  std::erase_if(strays, [this, now_us = store_.host().WallMicros()](const Stray& stray) {
    return std::chrono::microseconds(std::max(now_us, stray.time_us) - std::min(now_us, stray.time_us)) < patience_;
  });
  if (!strays.empty()) co_await Tidy(DeleteUnclaimed(strays));
}

Task<> IndexEntries::DeleteUnclaimed(std::span<const Stray> strays) {
  thread_local absl::BitGen random;
  const std::string mark = BigEndian(absl::Uniform<uint64_t>(random));
  std::vector<RowWrite> marks;
  std::vector<std::string> key_rows;
  for (const Stray& stray : strays) {
    const Change put{ChangeKind::kPut, ColumnOf(stray.write_id), BigEndian(stray.time_us) + mark};
    marks.push_back({stray.row, {put}, {}, Durability::kAsync});
    key_rows.push_back(stray.key_row);
  }
  co_await Write(marks);

  std::vector<RowWrite> deletes;
  const auto judge = [&](size_t index, const crdt::Entry& root) {
    const auto claims = [&](const crdt::Item& sibling) {
      return Description::WriteIdOf(sibling) == strays[index].write_id;
    };
    if (std::ranges::any_of(root.items, claims)) return;
    const Change& put = marks[index].changes.front();
    const Condition still_marked{put.column, CompareOp::kEqual, put.value};
    deletes.push_back({strays[index].row, {{ChangeKind::kDeleteColumn, put.column}}, still_marked, Durability::kAsync});
  };
  co_await ReadRoots(store_, key_rows, judge);
  co_await Write(deletes);
}

}  // namespace cellar
