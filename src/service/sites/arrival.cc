#include "service/sites/arrival.h"

#include <algorithm>

#include "base/error.h"
#include "crdt/codec.h"
#include "crdt/object.h"
#include "crdt/path.h"
#include "service/sites/key_checks.h"
#include "service/sites/row_reads.h"

namespace cellar::sites {
namespace {

// Of its own, which this site expects to find in a range beyond what the range names.
constexpr size_t kSpareEntries = 16;

ColumnSet ColumnsFor(const crdt::Delta& delta) {
  ColumnSet columns = KeyStore::HeadColumn();
  const auto add = [&columns](std::string_view path) { KeyStore::AddEntry(columns, path); };
  for (const auto& [path, entry] : delta.entries) {
    crdt::ForEachAncestor(path, add);
    add(path);
  }
  return columns;
}

bool Holds(const crdt::Entry& entry, const crdt::Dot& dot) {
  return std::ranges::binary_search(entry.items, dot, {}, &crdt::Item::dot);
}

const crdt::Entry& RootOf(const crdt::Delta& delta) {
  static const crdt::Entry kNone;
  const auto root = delta.entries.find("");
  return root == delta.entries.end() ? kNone : root->second;
}

// An object's siblings that this covers are held, or would be dropped on arrival.
crdt::Clock SeenOf(const crdt::State& state) {
  crdt::Clock seen = state.head.clock;
  seen.Join(state.root().removed);
  return seen;
}

// The sender's entries in a range of paths, with an empty one for each that only this site has.
crdt::Delta PartOf(const crdt::Delta& theirs, const crdt::Entries& ours, const std::string& low,
                   const std::string& high) {
  const auto is_inside = [&](const std::string& path) { return path >= low && (high.empty() || path < high); };
  crdt::Delta part{{}, theirs.clock, {{{}, RootOf(theirs)}}};
  for (const auto& [path, entry] : theirs.entries) {
    if (is_inside(path)) part.entries.emplace(path, entry);
  }
  for (const auto& [path, entry] : ours) {
    if (is_inside(path)) part.entries.try_emplace(path);
  }
  return part;
}

}  // namespace

Arrival::Arrival(const Context& context, uint64_t from, const pb::Key& key, pb::Outcome& outcome)
    : context_(context),
      from_(from),
      key_(key),
      outcome_(outcome),
      delta_(crdt::DecodeDelta(key.delta())),
      reached_(key.has_reached() ? crdt::DecodeClock(key.reached()) : delta_.clock),
      is_object_(key.datatype() == 0 && !Buckets::HoldsProps(key.row())) {
  ValidateArrived(key, delta_);
  if (!is_object_) return;
  for (const crdt::Item& sibling : RootOf(delta_).items) {
    Description description = Description::Of(sibling);
    if (!description.metadata.terms.empty()) indexed_.push_back({sibling.dot, std::move(description)});
  }
}

Task<> Arrival::AddIndexEntries() {
  const KeyName name = KeyOfRow(key_.row());
  for (const Indexed& each : indexed_) {
    co_await context_.index_entries.Add(name, each.description.write_id, each.description.metadata.terms);
  }
}

KeyStore::RowChange Arrival::Change() {
  return {key_.row(), ColumnsFor(delta_),
          [this](KeyRow& key, const crdt::Site& site) { return Decide(key.state, site); }};
}

void Arrival::Answer(pb::Outcome::Result result, const crdt::State& state) {
  outcome_.Clear();
  outcome_.set_result(result);
  if (!key_.high().empty()) outcome_.set_last_merge(state.head.last_merge);
  if (result != pb::Outcome::BEHIND) return;
  outcome_.set_digest(state.Digest());
  outcome_.set_clock(crdt::EncodeClock(is_object_ ? SeenOf(state) : state.head.clock));
  for (const crdt::Item& sibling : state.root().items) {
    if (!is_object_ || state.head.clock.Covers(sibling.dot)) continue;
    pb::Dot& early = *outcome_.add_early();
    early.set_actor(sibling.dot.actor);
    early.set_counter(sibling.dot.counter);
  }
}

bool Arrival::LacksPieces(const crdt::State& state, const crdt::Item& sibling) const {
  const auto is_missing = [this](const std::string& path) { return !delta_.entries.contains(path); };
  return std::ranges::any_of(PiecePaths(sibling.dot, ValueBytesOf(sibling)), is_missing) &&
         !SeenOf(state).Covers(sibling.dot) && !Holds(state.root(), sibling.dot);
}

// The siblings that have come are kept ahead of the clock. Those that they replace stay until the last has.
KeyStore::Decision Arrival::TakeSomeSiblings(crdt::State& state, const crdt::Site& site) {
  KeyStore::Decision decision;
  if (delta_.entries.size() > 1) {
    crdt::Delta part = delta_;
    part.entries.erase("");
    crdt::Entry& root = part.entries[""];
    for (const crdt::Item& sibling : RootOf(delta_).items) {
      if (HasPieces(sibling) && !LacksPieces(state, sibling)) root.Insert(sibling);
    }
    for (const crdt::Item& sibling : state.root().items) {
      if (state.head.clock.Covers(sibling.dot)) root.Insert(sibling);
    }
    decision = Merge(state, site, part, {});
  }
  Answer(pb::Outcome::BEHIND, state);
  return decision;
}

KeyStore::Decision Arrival::Decide(crdt::State& state, const crdt::Site& site) {
  is_unmerged_ = has_merged_ = false;
  replaced_.clear();
  Buckets::RequireSameDatatype(key_.row(), state.root(), RootOf(delta_));
  if (key_.form() == pb::Key::PROBE || !state.head.clock.Covers(delta_.since)) {
    Answer(pb::Outcome::BEHIND, state);
    return {};
  }
  const auto lacks_pieces = [&](const crdt::Item& sibling) { return LacksPieces(state, sibling); };
  if (std::ranges::any_of(RootOf(delta_).items, lacks_pieces)) return TakeSomeSiblings(state, site);
  if (key_.form() == pb::Key::RANGE) {
    // What this site holds at other paths has to be looked for first.
    const auto is_counted = [](const auto& each) { return !each.first.empty() && !crdt::IsObjectPiece(each.first); };
    const auto is_named = [&](const auto& each) { return is_counted(each) && delta_.entries.contains(each.first); };
    const bool has_read_all = std::cmp_equal(std::ranges::count_if(state.entries, is_named), state.head.entry_count);
    is_unmerged_ = !has_read_all || !key_.low().empty() || !key_.high().empty();
    if (is_unmerged_) return {};
  }
  return Merge(state, site, delta_, reached_);
}

KeyStore::Decision Arrival::Merge(crdt::State& state, const crdt::Site& site, const crdt::Delta& part,
                                  const crdt::Clock& reached) {
  const std::vector<crdt::Item> siblings = is_object_ ? state.root().items : std::vector<crdt::Item>();
  // The sender may have forgotten the deleted key, and then lacks this clock for good.
  const bool outlasts_sender = !state.exists() && !part.clock.Covers(state.head.clock);
  crdt::Clock expected = state.head.clock;
  expected.Join(reached);
  crdt::Delta change = MergePart(state, part, reached, site);
  has_merged_ = true;
  DropPieces(siblings, state, change);
  for (const crdt::Item& sibling : siblings) {
    if (Holds(state.root(), sibling.dot)) continue;
    Description description = Description::Of(sibling);
    if (!description.metadata.terms.empty()) replaced_.push_back(std::move(description));
  }
  for (Indexed& each : indexed_) each.is_held = Holds(state.root(), each.dot);

  KeyStore::Decision decision;
  if (!change.entries.empty() || change.since != change.clock) {
    state.head.last_merge = site.spare_actor;
    // A merge that finished one of this site's own removals has news for the sender too.
    decision = {.delta = std::move(change), .source = state.head.clock == expected && !outlasts_sender ? from_ : 0};
    // A third site may hold what the sender has removed, and this one never had.
    if (key_.form() == pb::Key::RANGE) {
      decision.sharing = KeyStore::Sharing::kWholeKey;
    } else {
      for (const auto& [path, entry] : part.entries) {
        // What is no news has been passed on before, and would go round for ever.
        const crdt::Clock& cause = part.CauseOf(path);
        if (!decision.delta->since.Covers(cause)) decision.also_shared.emplace_back(path, cause);
      }
    }
  }
  Answer(pb::Outcome::MERGED, state);
  return decision;
}

// The clock advances with the last page of the last range, and only if no other merge has come between: that could
// have brought in what the sender had removed.
Task<> Arrival::MergeInPages() {
  size_t count = std::min((2 * delta_.entries.size()) + kSpareEntries, context_.settings.range_entries);
  std::optional<uint64_t> last_merge = key_.low().empty() ? std::nullopt : std::optional(key_.last_merge());
  for (std::string low = key_.low();;) {
    const Get get{key_.row(), HeadAnd(KeyRow::kEntryFamily, low, count)};
    const std::vector<Reading> readings = co_await ReadRows(context_.keys, std::span(&get, 1));
    const crdt::State& ours = readings.front().key.state;
    if (!last_merge) last_merge = ours.head.last_merge;
    std::string high = EndOfEntries(readings.front(), count);
    count = NextCount(readings.front(), count, context_.settings.range_entries);
    const bool is_last = high.empty() || (!key_.high().empty() && high >= key_.high());
    if (is_last) high = key_.high();

    const crdt::Delta part = PartOf(delta_, ours.entries, low, high);
    uint64_t merged_as = 0;
    const auto decide = [&](crdt::State& state, const crdt::Site& site) {
      outcome_.set_result(pb::Outcome::LATER);
      if (state.head.last_merge != last_merge) return KeyStore::Decision();
      KeyStore::Decision decision = Merge(state, site, part, high.empty() ? reached_ : crdt::Clock());
      merged_as = state.head.last_merge;
      return decision;
    };
    co_await context_.keys.Change(key_.row(), ColumnsFor(part), decide);
    if (is_last || outcome_.result() != pb::Outcome::MERGED) co_return;
    last_merge = merged_as;
    low = std::move(high);
  }
}

Task<> Arrival::Finish() {
  if (is_unmerged_) co_await MergeInPages();
  if (!has_merged_ || !is_object_) co_return;
  const KeyName name = KeyOfRow(key_.row());
  for (Indexed& each : indexed_) {
    if (each.is_held) {
      co_await context_.index_entries.Confirm(name, each.description.write_id, each.description.metadata.terms);
    } else if (outcome_.result() == pb::Outcome::MERGED) {
      replaced_.push_back(std::move(each.description));
    }
  }
  for (const Description& gone : replaced_)
    co_await context_.index_entries.Withdraw(name, gone.write_id, gone.metadata.terms);
}

}  // namespace cellar::sites
