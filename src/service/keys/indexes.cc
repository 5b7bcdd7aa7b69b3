#include "service/keys/indexes.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"
#include "base/ordered_bytes.h"
#include "crdt/object.h"
#include "service/keys/description.h"
#include "service/keys/key_listing.h"
#include "service/keys/roots.h"

namespace cellar {
namespace {

std::optional<Cell> KeepWhole(const CellView& cell) {
  return Cell{{{}, std::string(cell.qualifier)}, cell.timestamp, std::string(cell.value)};
}

bool Owns(const crdt::Item& sibling, const Cell& entry) {
  return Description::WriteIdOf(sibling) == ReadBigEndian<uint64_t>(entry.column.qualifier);
}

// Lists the entries of an index that their objects bear out.
class TermListing final : public KeyListing {
 public:
  struct Subject {
    BucketName bucket;
    std::string index;
    bool keeps_siblings;
  };

  TermListing(KeyStore& store, IndexEntries& entries, Subject subject, ShardScan::Rows rows, Options options)
      : KeyListing(store.engine(), std::move(rows), std::move(options)),
        store_(store),
        entries_(entries),
        subject_(std::move(subject)) {}

 private:
  [[nodiscard]] Candidate CandidateOf(ShardScan::Row row) const override {
    std::string_view rest = row.name;
    std::string term = IndexTerm::OfSortKey(subject_.index, TakePart(rest)).term;
    std::string key(rest);
    return {std::move(row), std::move(key), std::move(term), false};
  }

  // An object is read once, however many of its terms the page has.
  Task<> Verify(std::vector<Candidate>& candidates) override {
    std::vector<Candidate*> by_key;
    by_key.reserve(candidates.size());
    for (Candidate& candidate : candidates) by_key.push_back(&candidate);
    std::ranges::sort(by_key, {}, &Candidate::key);
    std::vector<std::string> key_rows;
    std::vector<size_t> starts;
    for (size_t at = 0; at < by_key.size(); ++at) {
      if (at != 0 && by_key[at]->key == by_key[at - 1]->key) continue;
      key_rows.push_back(RowOf({subject_.bucket, by_key[at]->key}));
      starts.push_back(at);
    }
    starts.push_back(by_key.size());

    std::vector<IndexEntries::Stray> strays;
    const auto judge = [&](size_t index, const crdt::Entry& root) {
      const std::vector<const crdt::Item*> shown = ShownSiblings(root, subject_.keeps_siblings);
      for (size_t at = starts[index]; at < starts[index + 1]; ++at) {
        Candidate& candidate = *by_key[at];
        const bool is_owned = std::ranges::any_of(candidate.row.cells, [&](const Cell& entry) {
          return std::ranges::any_of(shown, [&](const crdt::Item* sibling) { return Owns(*sibling, entry); });
        });
        candidate.is_result = is_owned || HasTerm(shown, candidate.term);
        // The entry of a replaced write may be all that leads to a later one with the same term.
        if (is_owned || !candidate.is_result) AddStrays(candidate, root, key_rows[index], strays);
      }
    };
    co_await ReadRoots(store_, key_rows, judge);
    co_await entries_.Reclaim(std::move(strays));
  }

  [[nodiscard]] bool HasTerm(const std::vector<const crdt::Item*>& siblings, const std::string& text) const {
    const IndexTerm term{subject_.index, text};
    return std::ranges::any_of(siblings, [&term](const crdt::Item* sibling) {
      return std::ranges::count(Description::Of(*sibling).metadata.terms, term) != 0;
    });
  }

  void AddStrays(const Candidate& candidate, const crdt::Entry& root, const std::string& key_row,
                 std::vector<IndexEntries::Stray>& strays) const {
    for (const Cell& entry : candidate.row.cells) {
      if (std::ranges::any_of(root.items, [&](const crdt::Item& sibling) { return Owns(sibling, entry); })) continue;
      const std::string row = candidate.row.shard + prefix() + candidate.row.name;
      strays.push_back(IndexEntries::StrayOf(key_row, row, entry.view()));
    }
  }

  KeyStore& store_;
  IndexEntries& entries_;
  Subject subject_;
};

std::string PartOf(const IndexTerm& term) {
  std::string part;
  AppendPart(part, term.SortKey());
  return part;
}

KeyRange KeysOf(const BucketName& bucket, const IndexQuery& query) {
  const std::string& last = query.last ? *query.last : query.first;
  // A bound may be empty, but no longer than a key.
  for (const std::string& bound : {query.first, last}) {
    if (!bound.empty()) Validate(KeyName{bucket, bound});
  }
  return {query.first, last + '\0'};
}

}  // namespace

std::unique_ptr<Listing> Indexes::Query(const BucketName& bucket, const BucketProps& props, const IndexQuery& query) {
  Validate(bucket);
  KeyListing::Options options{query.term_regex, query.max_results, query.continuation};
  if (query.index == "$key" || query.index == "$bucket") {
    KeyRange keys = query.index == "$key" ? KeysOf(bucket, query) : KeyRange();
    return std::make_unique<KeyListing>(store_.engine(), KeyRows(store_, BucketPrefix(0, bucket), std::move(keys)),
                                        std::move(options));
  }
  const IndexTerm first = IndexTerm::Normal(query.index, query.first);
  const IndexTerm last = IndexTerm::Normal(query.index, query.last.value_or(query.first));
  if (query.term_regex && first.is_integer()) {
    throw Error(Code::kInvalidArgument, "term_regex cannot be used on an integer index");
  }
  ShardScan::Rows rows{.table = entries_.table(),
                       .prefix = IndexEntries::IndexPrefix(bucket, first.index),
                       .names = {PartOf(first), PrefixEnd(PartOf(last))},
                       .keep = KeepWhole};
  if (first == last) rows.shard = IndexEntries::ShardOf(IndexEntries::TermPrefix(bucket, first));
  return std::make_unique<TermListing>(store_, entries_,
                                       TermListing::Subject{bucket, first.index, props.keeps_siblings}, std::move(rows),
                                       std::move(options));
}

}  // namespace cellar
