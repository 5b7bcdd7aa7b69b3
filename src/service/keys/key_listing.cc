#include "service/keys/key_listing.h"

#include <absl/strings/escaping.h>

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/scalars.h"
#include "base/yield.h"
#include "crdt/codec.h"
#include "crdt/object.h"
#include "model/filter/limits.h"
#include "model/filter/pattern.h"

// continuation := base64(name checksum:u32), of the last result's row. The checksum also covers the rows' prefix.
namespace cellar {
namespace {

constexpr int64_t kShardRowsMax = 256;
constexpr size_t kRegexBytesMax = 4 * kKiB;
// About a millisecond of matching, by Pattern::CostPerByte().
constexpr size_t kTurnCost = 500'000;

std::string ChecksumOf(const std::string& prefix, const std::string& name) {
  return BigEndian(static_cast<uint32_t>(StableHash(prefix + name)));
}

std::string NameIn(std::string_view continuation, const std::string& prefix) {
  const std::string bytes = ParseBase64("the continuation", continuation);
  std::string name = bytes.substr(0, bytes.size() - std::min(bytes.size(), sizeof(uint32_t)));
  if (!bytes.ends_with(ChecksumOf(prefix, name))) {
    throw Error(Code::kInvalidArgument, "the continuation is garbled, or from a query of another index");
  }
  return name;
}

std::unique_ptr<Pattern> Compiled(std::string_view regex) {
  if (regex.size() > kRegexBytesMax) {
    throw Error(Code::kTooLarge, "term_regex is {} bytes long; the limit is {}", regex.size(), kRegexBytesMax);
  }
  auto pattern = std::make_unique<Pattern>(regex, 0);
  FilterLimits::CheckExpandedSize(pattern->expanded_size());
  pattern->Compile();
  return pattern;
}

std::optional<Cell> KeepIfExists(const CellView& head) {
  return HoldsValue(crdt::DecodeHead(head.value).root()) ? std::optional(Cell()) : std::nullopt;
}

}  // namespace

ShardScan::Rows KeyRows(const KeyStore& store, std::string_view prefix_with_shard, KeyRange names) {
  return {store.table(), std::string(prefix_with_shard.substr(1)), std::move(names), {}, KeyStore::HeadColumn(),
          KeepIfExists};
}

KeyListing::KeyListing(Engine& engine, ShardScan::Rows rows, Options options)
    : scan_(engine, std::move(rows)), term_regex_(std::move(options.term_regex)), results_left_(options.max_results) {
  if (results_left_ <= 0) throw Error(Code::kInvalidArgument, "max_results must be at least 1");
  if (term_regex_) Compiled(*term_regex_);
  if (options.continuation) scan_.MoveTo(std::max(scan_.place(), NameIn(*options.continuation, prefix()) + '\0'));
}

KeyListing::Candidate KeyListing::CandidateOf(ShardScan::Row row) const {
  const std::string key = row.name;
  return {std::move(row), key, key};
}

Task<std::vector<KeyListing::Candidate>> KeyListing::NextCandidates() {
  // Compiled for each page, so that a slow reader does not keep it.
  const std::unique_ptr<Pattern> pattern = term_regex_ ? Compiled(*term_regex_) : nullptr;
  const int64_t rows_max = pattern ? kShardRowsMax : std::min(kShardRowsMax, results_left_);
  std::vector<ShardScan::Row> rows = co_await scan_.NextPage(rows_max);
  std::vector<Candidate> candidates;
  size_t cost = 0;
  for (ShardScan::Row& row : rows) {
    if (std::ssize(candidates) == results_left_) {
      scan_.MoveTo(row.name);
      break;
    }
    Candidate candidate = CandidateOf(std::move(row));
    if (pattern) cost += pattern->CostPerByte() * candidate.term.size();
    if (!pattern || pattern->IsFoundIn(candidate.term, false)) candidates.push_back(std::move(candidate));
    if (cost < kTurnCost) continue;
    cost = 0;
    co_await Yield();
  }
  co_return candidates;
}

Task<bool> KeyListing::Next(Lease& memory, Take take) {
  co_await memory.WaitFor(scan_.memory_bytes() + (term_regex_ ? kPatternBytesMax : 0));
  std::vector<Candidate> candidates = co_await NextCandidates();
  co_await Verify(candidates);
  for (Candidate& candidate : candidates) {
    if (!candidate.is_result) continue;
    take(candidate.key, candidate.term);
    if (--results_left_ == 0) last_name_ = std::move(candidate.row.name);
  }
  memory.Release();
  co_return results_left_ != 0 && !scan_.done();
}

std::optional<std::string> KeyListing::continuation() const {
  if (results_left_ != 0) return std::nullopt;
  return absl::WebSafeBase64Escape(last_name_ + ChecksumOf(prefix(), last_name_));
}

}  // namespace cellar
