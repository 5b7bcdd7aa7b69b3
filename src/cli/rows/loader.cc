#include "cli/rows/loader.h"

#include <algorithm>
#include <utility>

#include "cli/rows/hidden_cells.h"
#include "cli/rows/requests.h"
#include "cli/rows/text.h"

namespace cellar::rows {
namespace {

struct Pace {
  size_t batch_bytes;
  size_t batches_under_way;
};

// Large batches cost the server more for each row, but reading one back takes several calls whatever its size.
Pace PaceOf(bool is_read_back) { return is_read_back ? Pace{2 << 20, 3} : Pace{512 << 10, 6}; }

// With a batch and the largest cell besides, this stays within a request's limit on the smallest server.
constexpr size_t kWholeRowBytesMax = 2 << 20;

// HBase repeats the key in every cell.
size_t BytesOf(const std::string& key, const ColumnValue& cell) {
  return sizeof(cell) + key.size() + cell.column.family.size() + cell.column.qualifier.size() + cell.value.size();
}

}  // namespace

void Loader::Add(RowValues row, uint64_t line, bool is_idempotent) {
  size_t bytes = 0;
  auto rest = row.values.begin();
  for (auto cell = rest; cell != row.values.end(); ++cell) {
    if (bytes >= kWholeRowBytesMax) {
      AddWhole({row.row, {std::move_iterator(rest), std::move_iterator(cell)}, row.ttl}, line, std::exchange(bytes, 0),
               is_idempotent);
      rest = cell;
    }
    bytes += BytesOf(row.row, *cell);
  }
  row.values.erase(row.values.begin(), rest);
  AddWhole(std::move(row), line, bytes, is_idempotent);
}

Loader::Hidden Loader::Flush() {
  Send();
  AwaitAllBut(0);
  return hidden_;
}

void Loader::AddWhole(RowValues row, uint64_t line, size_t bytes, bool is_idempotent) {
  gathered_.is_idempotent &= is_idempotent;
  gathered_.rows.push_back(std::move(row));
  gathered_.lines.push_back(line);
  gathered_.bytes += bytes;
  if (gathered_.bytes >= PaceOf(reads_back_ && gathered_.is_idempotent).batch_bytes) Send();
}

void Loader::Send() {
  if (gathered_.rows.empty()) return;
  std::vector<size_t> key_hashes;
  key_hashes.reserve(gathered_.rows.size());
  for (const RowValues& row : gathered_.rows) key_hashes.push_back(std::hash<std::string>()(row.row));
  std::ranges::sort(key_hashes);
  // Batches may overtake each other only if they share no row.
  const auto shares_row = [&key_hashes](const Sending& other) {
    return std::ranges::any_of(other.key_hashes,
                               [&](size_t hash) { return std::ranges::binary_search(key_hashes, hash); });
  };
  const size_t apart = std::find_if(sending_.rbegin(), sending_.rend(), shares_row) - sending_.rbegin();
  AwaitAllBut(std::min(apart, PaceOf(reads_back_ && gathered_.is_idempotent).batches_under_way - 1));
  std::future<Hidden> done = std::async(std::launch::async, [this, given = std::exchange(gathered_, {})]() mutable {
    const Batch batch = std::move(given);
    try {
      Write(batch);
      return reads_back_ ? FindHidden(batch) : Hidden();
    } catch (const client::Error& error) {
      throw LineFailure(batch.lines.front(), ExitOf(error), Printable(error.what()));
    }
  });
  sending_.push_back({std::move(key_hashes), std::move(done)});
}

void Loader::AwaitAllBut(size_t batches) {
  while (sending_.size() > batches) {
    std::future<Hidden> oldest = std::move(sending_.front().done);
    sending_.pop_front();
    hidden_.Add(oldest.get());
  }
}

void Loader::Write(const Batch& batch) const {
  try {
    if (batch.is_idempotent) {
      table_.PutIdempotent(batch.rows);
    } else {
      table_.PutMany(batch.rows);
    }
  } catch (const Refused&) {
    // The refusal does not say which row it is about.
    for (size_t i = 0; i < batch.rows.size(); ++i) {
      try {
        table_.PutMany({batch.rows[i]});
      } catch (const Refused& error) {
        throw LineFailure(batch.lines[i], Exit::kFailed, Printable(error.what()));
      }
    }
  }
}

Loader::Hidden Loader::FindHidden(const Batch& batch) const {
  Hidden hidden;
  const std::vector<size_t> counts = CountHiddenCells(table_, batch.rows);
  for (size_t i = 0; i < counts.size(); ++i) hidden.Add({counts[i], batch.lines[i]});
  return hidden;
}

}  // namespace cellar::rows
