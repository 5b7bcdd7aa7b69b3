#include "service/sites/collector.h"

#include <absl/cleanup/cleanup.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/error.h"
#include "crdt/object.h"

namespace cellar::sites {
namespace {

// What a row's name or a tag takes in memory, besides its bytes.
constexpr size_t kOverheadBytes = 96;
// A shared store is searched every time, for no more than this share of the time.
constexpr int kRestPerSearch = 9;

ColumnSet ColumnsOf(const decltype(KeyRow::tags)& tags) {
  ColumnSet columns = KeyStore::HeadColumn();
  columns.Add(KeyRow::kGarbageFamily, KeyRow::kHeadQualifier);
  for (const auto& [path, tag] : tags) {
    KeyStore::AddEntry(columns, path);
    columns.Add(KeyRow::kGarbageFamily, KeyRow::TagColumn(path).qualifier);
  }
  return columns;
}

bool HasTag(const KeyRow& key, const std::string& path, uint64_t tag) {
  const auto found = key.tags.find(path);
  return found != key.tags.end() && found->second == tag;
}

// Vetoes and tombstones go with a dot, so that every site drops them before any forgets the key. One that kept them
// would hold them against the key's next life.
void Clean(crdt::Edit& edit, crdt::Entry& entry, bool is_root) {
  const bool is_tombstones = is_root && entry.present() && !HoldsValue(entry);
  if (is_tombstones || !entry.vetoes.empty()) edit.dot();
  if (is_tombstones) entry.items.clear();
  for (const crdt::Item& deduction : entry.Leftovers().deductions) std::erase(entry.deductions, deduction);
  entry.vetoes.clear();
  entry.removed.Clear();
}

// Any site that had the rest of the copy would have sent it by now, so it is lost. Left ahead of the clock, the part
// that came could never be deleted. The dot makes the other sites take the whole key.
bool EndAbandonedCopy(crdt::Edit& edit) {
  crdt::Head& head = edit.state().head;
  if (head.ahead.empty()) return false;
  head.clock.Join(head.ahead);
  head.ahead.Clear();
  edit.dot();
  return true;
}

}  // namespace

void Collector::Note(const std::string& row) {
  if (noted_bytes_ >= context_.settings.backlog_bytes) {
    NoteLoss();
  } else if (noted_.insert(row).second) {
    noted_bytes_ += kOverheadBytes + row.size();
  }
}

void Collector::NoteLoss() { is_complete_ = false; }

Task<> Collector::Run() {
  Membership& membership = context_.membership;
  while (membership.book().members().empty()) co_await context_.scheduler.Wait(membership.changed);
  for (;;) {
    Duration rest = context_.settings.round;
    try {
      co_await membership.Refresh();
      co_await membership.ForgetAbsentNeighbours();
      co_await TidyOutboxes();
      const Time began = context_.scheduler.Now();
      co_await Search();
      if (context_.settings.is_shared && !search_)
        rest = std::max(rest, (context_.scheduler.Now() - began) * kRestPerSearch);
      co_await Collect();
    } catch (const Error& error) {
      spdlog::warn("removal metadata is kept for now: {}", error.what());
      NoteLoss();
      rest *= kRestPerSearch;
    }
    gathered_.clear();
    gathered_bytes_ = 0;
    co_await context_.scheduler.Sleep(rest);
  }
}

// No courier will come for what only a former neighbour was owed.
Task<> Collector::TidyOutboxes() {
  const uint64_t departures = context_.membership.departures();
  std::atomic<bool> has_more = false;
  const auto tidy = [&has_more, &host = context_.keys.host()](KeyRow& key, const crdt::Site& /*site*/) {
    KeyStore::Decision decision;
    if (!key.outbox.Acknowledge(0, 0, host.standing().neighbours, decision.changes)) has_more = true;
    return decision;
  };
  for (RowScan scan(context_, KeyRow::kOutboxFamily); departures != departures_ && !scan.done();) {
    std::vector<std::string> rows = co_await scan.NextRows(context_.settings.batch_keys);
    std::vector<KeyStore::RowChange> changes;
    changes.reserve(rows.size());
    for (std::string& row : rows) changes.push_back({std::move(row), KeyStore::OutboxColumn(), tidy});
    do {
      context_.scheduler.ThrowIfStopped();
      co_await context_.keys.ChangeAll(changes);
    } while (has_more.exchange(false));
  }
  departures_ = departures;
}

Task<> Collector::Search() {
  if (!search_ && (!std::exchange(is_complete_, true) || context_.settings.is_shared)) {
    search_.emplace(context_, KeyRow::kGarbageFamily);
  }
  while (search_ && noted_bytes_ < context_.settings.backlog_bytes / 2) {
    const std::vector<std::string> rows = co_await search_->NextRows(context_.settings.batch_keys);
    for (const std::string& row : rows) Note(row);
    if (search_->done()) search_.reset();
  }
}

Task<> Collector::Gather() {
  const std::shared_ptr<const Selection> tags = HeadAnd(KeyRow::kGarbageFamily, {}, context_.settings.range_entries);
  std::set<std::string> rows = std::exchange(noted_, {});
  noted_bytes_ = 0;
  while (!rows.empty() && gathered_bytes_ < context_.settings.backlog_bytes) {
    std::vector<Get> gets;
    for (auto row = rows.begin(); row != rows.end() && gets.size() < context_.settings.batch_keys; ++row) {
      gets.push_back({*row, tags});
    }
    std::vector<Reading> readings = co_await ReadRows(context_.keys, gets);
    for (Reading& reading : readings)
      co_await GatherRow(std::move(rows.extract(rows.begin()).value()), std::move(reading));
  }
  for (const std::string& row : rows) Note(row);
}

Task<> Collector::GatherRow(std::string row, Reading reading) {
  const size_t count = context_.settings.range_entries;
  while (!reading.key.tags.empty()) {
    context_.scheduler.ThrowIfStopped();
    const Garbage& garbage = gathered_.emplace_back(Garbage{row, std::move(reading.key.tags)});
    for (const auto& [path, tag] : garbage.tags) gathered_bytes_ += kOverheadBytes + path.size();
    gathered_bytes_ += kOverheadBytes + row.size();
    if (reading.key.state.head.entry_count != 0 || !reading.key.state.root().sweeping.empty())
      co_await SweepTagged(garbage);
    // The root's tag is the last.
    if (garbage.tags.contains("") || (!reading.is_cut && garbage.tags.size() < count)) break;
    if (gathered_bytes_ >= context_.settings.backlog_bytes) {
      Note(row);
      break;
    }
    const Get get{row, HeadAnd(KeyRow::kGarbageFamily, garbage.tags.rbegin()->first + '\0', count)};
    std::vector<Reading> readings = co_await ReadRows(context_.keys, std::span(&get, 1));
    reading = std::move(readings.front());
  }
}

// What a removal hides must be gone before its note is. This also finishes sweeps that a crash cut short.
Task<> Collector::SweepTagged(const Garbage& garbage) {
  Selection selection;
  selection.columns = ColumnsOf(garbage.tags);
  const KeyRow key = co_await context_.keys.Read(garbage.row, std::move(selection));
  for (const auto& [path, entry] : key.state.entries) {
    if (!garbage.tags.contains(path) || (entry.removed.empty() && entry.sweeping.empty())) continue;
    const Sweeper::Field field{path, entry.sweeping};
    co_await context_.sweeper.SweepAll(garbage.row, field);
  }
}

Task<> Collector::AwaitStable(uint64_t tick) {
  Membership& membership = context_.membership;
  for (;;) {
    context_.scheduler.ThrowIfStopped();
    co_await membership.Refresh();
    const pb::Book& book = membership.book();
    const bool is_rejoining = book.has_rejoining() && HasPeers(book);
    if (StableTick(book) >= tick && !is_rejoining) co_return;
    co_await membership.ForgetAbsentNeighbours();
    co_await TidyOutboxes();
    co_await context_.scheduler.Wait(membership.changed, context_.settings.round);
  }
}

Task<> Collector::Collect() {
  co_await Gather();
  if (gathered_.empty()) co_return;
  const pb::Book book = co_await context_.membership.Tick();
  const uint64_t tick = book.history().tick();
  for (std::span<Garbage> rest(gathered_); !rest.empty();) {
    size_t count = 0;
    for (size_t tags = 0; count < rest.size() && tags < context_.settings.batch_keys;)
      tags += rest[count++].tags.size();
    co_await AwaitStable(tick);
    co_await DropLeftovers(rest.first(count));
    rest = rest.subspan(count);
  }
  std::erase_if(gathered_, [](const Garbage& garbage) { return !garbage.is_erasable; });
  if (!gathered_.empty()) co_await Erase(tick);
}

KeyStore::Decision Collector::Drop(Garbage& garbage, KeyRow& key, const crdt::Site& site) const {
  KeyStore::Decision decision;
  crdt::Edit edit(key.state, site);
  bool is_root_due = false;
  for (const auto& [path, tag] : garbage.tags) {
    if (!HasTag(key, path, tag) || !key.state.At(path).sweeping.empty()) continue;
    crdt::Entry& entry = edit.Touch(path);
    // The site that deleted a map deducts its counters later, and may have been lost first.
    if (path.empty() && garbage.is_map && key.state.head.entry_count != 0) entry.sweeping = entry.removed;
    Clean(edit, entry, path.empty());
    is_root_due |= path.empty();
    if (!path.empty()) decision.changes.push_back({ChangeKind::kDeleteColumn, KeyRow::TagColumn(path)});
  }
  const bool ends_copy = is_root_due && EndAbandonedCopy(edit);
  crdt::Delta delta = edit.Finish();
  const bool took_dot = delta.since != delta.clock;
  const bool is_bare = key.has_head && !key.state.exists() && key.state.head.entry_count == 0;
  const bool sweeps = is_root_due && !key.state.root().sweeping.empty();
  garbage.is_erasable = is_root_due && is_bare && !took_dot && !sweeps;
  if (is_root_due && !is_bare && !sweeps) {
    decision.changes.push_back({ChangeKind::kDeleteColumn, KeyRow::TagColumn({})});
    // Parts of copies that came by different ways can leave sites different under one clock.
    if (key.state.head.entry_count != 0) context_.keys.host().NoteDifference(garbage.row);
  }
  if (sweeps || (is_bare && !key.tags.contains(""))) {
    decision.changes.push_back({ChangeKind::kPut, KeyRow::TagColumn({}), BigEndian(site.spare_actor)});
    context_.keys.host().NoteGarbage(garbage.row);
  }
  decision.sharing = took_dot ? KeyStore::Sharing::kDelta : KeyStore::Sharing::kNothing;
  if (ends_copy) decision.sharing = KeyStore::Sharing::kWholeKey;
  if (took_dot || !delta.entries.empty()) decision.delta = std::move(delta);
  return decision;
}

Task<> Collector::DropLeftovers(std::span<Garbage> batch) {
  std::vector<KeyStore::RowChange> changes;
  for (Garbage& garbage : batch) {
    const uint32_t datatype = co_await DatatypeOf(context_, garbage.row);
    garbage.is_map = datatype == static_cast<uint32_t>(crdt::Kind::kMap);
    const auto decide = [this, &garbage](KeyRow& key, const crdt::Site& site) { return Drop(garbage, key, site); };
    changes.push_back({garbage.row, ColumnsOf(garbage.tags), decide});
  }
  co_await context_.keys.ChangeAll(std::move(changes));
}

// Without its clock, a key would take an old message for news. So those are refused first.
Task<> Collector::Erase(uint64_t tick) {
  const std::function<void(pb::Book&)> fence = [](pb::Book& book) {
    for (pb::Member& member : *book.mutable_members()) member.set_fence(member.report().at().tick());
  };
  co_await context_.membership.Change(fence);
  co_await merger_.AwaitMerges();
  if (context_.settings.is_shared) {
    co_await context_.scheduler.Sleep(context_.membership.grace() +
                                      std::chrono::microseconds(context_.membership.book().write_us_max()));
  }
  for (std::span<const Garbage> rest(gathered_); !rest.empty();) {
    std::vector<KeyStore::RowChange> changes;
    for (; !rest.empty() && changes.size() < context_.settings.batch_keys; rest = rest.subspan(1)) {
      const auto decide = [this, &garbage = rest.front()](KeyRow& key, const crdt::Site& /*site*/) {
        const bool erases =
            HasTag(key, {}, garbage.tags.at("")) && !key.state.exists() && key.state.head.entry_count == 0;
        // It has been written meanwhile, and still has a tag.
        if (!erases && key.has_head) context_.keys.host().NoteGarbage(garbage.row);
        return KeyStore::Decision{.erases = erases};
      };
      changes.push_back({rest.front().row, ColumnsOf({}), decide});
    }
    co_await AwaitStable(tick);
    is_erasing_ = true;
    const absl::Cleanup erased = [this] { is_erasing_ = false; };
    co_await context_.keys.ChangeAll(std::move(changes));
  }
}

}  // namespace cellar::sites
