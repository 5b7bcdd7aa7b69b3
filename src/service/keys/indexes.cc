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

  Task<> Verify(std::vector<Candidate>& candidates) override {
    std::vector<std::string> key_rows;
    key_rows.reserve(candidates.size());
    for (const Candidate& candidate : candidates) key_rows.push_back(RowOf({subject_.bucket, candidate.key}));
    std::vector<IndexEntries::Stray> strays;
    const auto judge = [&](size_t index, const crdt::Entry& root) {
      Candidate& candidate = candidates[index];
      const std::vector<uint64_t> write_ids = Judge(candidate, root);
      for (const Cell& cell : candidate.row.cells) {
        if (std::ranges::count(write_ids, ReadBigEndian<uint64_t>(cell.column.qualifier)) != 0) continue;
        const std::string row = candidate.row.shard + prefix() + candidate.row.name;
        strays.push_back(IndexEntries::StrayOf(key_rows[index], row, cell.view()));
      }
    };
    co_await ReadRoots(store_, key_rows, judge);
    co_await entries_.Reclaim(std::move(strays));
  }

  // Goes by the term, whichever write has it: the entry may be that of one just replaced. Returns those writes' ids.
  std::vector<uint64_t> Judge(Candidate& candidate, const crdt::Entry& root) const {
    const IndexTerm term{subject_.index, candidate.term};
    const std::vector<const crdt::Item*> shown = ShownSiblings(root, subject_.keeps_siblings);
    std::vector<uint64_t> write_ids;
    for (const crdt::Item& sibling : root.items) {
      const Description description = Description::Decode(sibling.bytes);
      if (std::ranges::count(description.metadata.terms, term) == 0) continue;
      write_ids.push_back(description.write_id);
      candidate.is_result |= std::ranges::count(shown, &sibling) != 0;
    }
    return write_ids;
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
