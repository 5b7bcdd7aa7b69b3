#include "monitor/hot_rows.h"

#include <absl/random/random.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

#include "base/hash.h"
#include "monitor/tally.h"

namespace cellar::monitor {
namespace {

// The mean number of accesses for each sample. The gaps are random, so that no pattern of requests can hide a row.
constexpr uint32_t kStride = 32;
constexpr size_t kSamplesMax = 1024;
constexpr size_t kRowBytesMax = 128;
constexpr std::chrono::seconds kWindow(30);
// A row with fewer samples may have been picked by chance.
constexpr int kEvidenceMin = 3;

struct Sample {
  Clock::time_point time;
  std::string table;
  std::string row;
  uint64_t row_hash;
  bool is_cut;
  RowAccess access;
};

struct Ring {
  // Only a reader ever contends for it.
  std::mutex mutex;
  std::deque<Sample> samples;
};

PerThread<Ring> rings;
thread_local uint32_t accesses_to_skip = 0;

struct Candidate {
  HotRow row;
  int evidence = 0;
};
using Candidates = std::map<std::pair<std::string, uint64_t>, Candidate>;

std::deque<Sample> SamplesOf(Ring& ring) {
  const std::lock_guard lock(ring.mutex);
  return ring.samples;
}

void AddCandidates(const std::deque<Sample>& samples, Candidates& candidates) {
  const Clock::time_point now = Clock::now();
  const auto first = std::ranges::lower_bound(samples, now - kWindow, {}, &Sample::time);
  if (first == samples.end()) return;
  // A few fresh samples say little of a rate, unless they have filled the ring.
  const double least_seconds = samples.end() - first == kSamplesMax ? 0.001 : 1;
  const double rate = kStride / std::max(least_seconds, std::chrono::duration<double>(now - first->time).count());
  for (const Sample& sample : std::ranges::subrange(first, samples.end())) {
    Candidate& candidate = candidates[{sample.table, sample.row_hash}];
    if (candidate.evidence++ == 0) candidate.row = {sample.table, sample.row, sample.is_cut};
    (sample.access == RowAccess::kRead ? candidate.row.reads : candidate.row.writes) += rate;
  }
}

}  // namespace

void NoteRow(std::string_view table, std::string_view row, RowAccess access) {
  if (accesses_to_skip-- != 0) return;
  thread_local absl::InsecureBitGen random;
  accesses_to_skip = absl::Uniform(random, 0U, (2 * kStride) - 1);
  Sample sample{Clock::now(),    std::string(table),        std::string(row.substr(0, kRowBytesMax)),
                StableHash(row), row.size() > kRowBytesMax, access};
  Ring& ring = rings.Mine();
  const std::lock_guard lock(ring.mutex);
  if (ring.samples.size() == kSamplesMax) ring.samples.pop_front();
  ring.samples.push_back(std::move(sample));
}

std::vector<HotRow> HotRows(size_t most) {
  Candidates candidates;
  rings.ForEach([&candidates](Ring& ring) { AddCandidates(SamplesOf(ring), candidates); });
  std::vector<HotRow> rows;
  for (auto& [name, candidate] : candidates) {
    if (candidate.evidence >= kEvidenceMin) rows.push_back(std::move(candidate.row));
  }
  std::ranges::sort(rows, std::greater(), [](const HotRow& row) { return row.reads + row.writes; });
  rows.resize(std::min(rows.size(), most));
  return rows;
}

}  // namespace cellar::monitor
