#include "service/keys/row_decider.h"

#include "base/bytes.h"
#include "crdt/codec.h"
#include "crdt/object.h"

namespace cellar {
namespace {

crdt::Entry RemovalsOf(const crdt::State& state) {
  return {.removed = state.root().removed, .sweeping = state.root().sweeping};
}

crdt::Entries LeftoversOf(const crdt::State& state) {
  crdt::Entries all;
  for (const auto& [path, entry] : state.entries) {
    if (crdt::Entry leftovers = entry.Leftovers(); !leftovers.empty()) all.emplace(path, std::move(leftovers));
  }
  return all;
}

Change ChangeOf(Column column, const crdt::Entry& entry) {
  return {entry.empty() ? ChangeKind::kDeleteColumn : ChangeKind::kPut, std::move(column), crdt::EncodeEntry(entry)};
}

void Store(const crdt::State& state, const crdt::Delta& delta, const crdt::Entry& removals_before,
           std::vector<Change>& changes) {
  changes.reserve(changes.size() + delta.entries.size() + 1);
  if (const crdt::Entry removals = RemovalsOf(state); removals != removals_before) {
    changes.push_back(ChangeOf(KeyRow::Single(KeyRow::kRemovalsFamily), removals));
  }
  for (const auto& [path, entry] : delta.entries) {
    if (!path.empty()) changes.push_back(ChangeOf({std::string(KeyRow::kEntryFamily), path}, entry));
  }
  changes.push_back({ChangeKind::kPut, KeyRow::Single(KeyRow::kHeadFamily), crdt::EncodeHead(state)});
}

}  // namespace

RowDecider::RowDecider(HostSite& host, const std::string& row, ColumnSet& columns, Decide decide)
    : host_(host), row_(row), decide_(decide), has_peers_(host.standing().has_peers) {
  if (has_peers_) columns.Add(KeyRow::kOutboxFamily, KeyRow::kHeadQualifier);
}

// Also after a failure, whose outcome may be unknown.
RowDecider::~RowDecider() {
  if (leaves_garbage_) host_.NoteGarbage(row_);
  if (noted_at_search_ && *noted_at_search_ != host_.outbox_searches) host_.NoteOutbox(row_);
}

Decision RowDecider::operator()(const std::vector<Cell>& current) {
  KeyRow key;
  for (const Cell& cell : current) key.Load(cell.view());
  const crdt::State& state = key.state;
  const crdt::Entry removals = RemovalsOf(state);
  const crdt::Entries leftovers = has_peers_ ? LeftoversOf(state) : crdt::Entries();

  const crdt::Clock ahead = state.head.ahead;
  const HostSite::Standing& standing = host_.standing();
  const crdt::Site site{standing.id, host_.Random(), host_.WallMicros(), has_peers_, standing.epoch};
  KeyStore::Decision decision = decide_(key, site);
  std::vector<Change> changes = std::move(decision.changes);
  // With no peers to tell, nothing need be kept of a key that does not exist.
  if (decision.erases || (decision.delta && !has_peers_ && !state.exists() && state.root().sweeping.empty())) {
    if (!current.empty()) changes.push_back({ChangeKind::kDeleteRow});
  } else if (decision.delta) {
    Store(state, *decision.delta, removals, changes);
    if (has_peers_ && decision.sharing != KeyStore::Sharing::kNothing) {
      Tag(key, *decision.delta, leftovers, ahead, changes);
      Share(key, decision, changes);
    }
  }
  return {std::move(changes), std::move(decision.reply)};
}

void RowDecider::Tag(const KeyRow& key, const crdt::Delta& delta, const crdt::Entries& leftovers,
                     const crdt::Clock& ahead, std::vector<Change>& changes) {
  const auto tag = [&](std::string_view path) {
    changes.push_back({ChangeKind::kPut, KeyRow::TagColumn(path), BigEndian(host_.Random())});
    leaves_garbage_ = true;
  };
  const bool tags_root = !HoldsValue(key.state.root()) || !ahead.Covers(key.state.head.ahead);
  if (tags_root) tag({});
  for (const auto& [path, entry] : delta.entries) {
    const crdt::Entry now = entry.Leftovers();
    if (now.empty() || (tags_root && path.empty())) continue;
    if (const auto before = leftovers.find(path); before == leftovers.end() || before->second != now) tag(path);
  }
}

void RowDecider::Share(KeyRow& key, KeyStore::Decision& decision, std::vector<Change>& changes) {
  FeedRecord record{0, decision.source, decision.sharing == KeyStore::Sharing::kWholeKey, std::move(*decision.delta)};
  for (const auto& [path, cause] : decision.also_shared) {
    if (record.delta.entries.try_emplace(path, key.state.At(path)).second) record.delta.causes.emplace(path, cause);
  }
  // The range that advances the clock stands for those before it.
  const bool is_early_range = record.is_whole && record.source != 0 && !key.state.head.ahead.empty();
  if ((record.delta.entries.empty() || is_early_range) && record.delta.since == record.delta.clock) return;
  key.outbox.Append(record, key.state.head, host_.standing().neighbours, host_.Random(), changes);
  if (!key.outbox.exists()) return;
  noted_at_search_ = host_.outbox_searches;
  host_.NoteOutbox(row_);
}

}  // namespace cellar
