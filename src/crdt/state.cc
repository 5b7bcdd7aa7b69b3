#include "crdt/state.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/hash.h"
#include "crdt/path.h"

namespace cellar::crdt {
namespace {

bool HasRemovals(const Entry& entry) { return !entry.removed.empty() || !entry.sweeping.empty(); }

uint64_t DigestOf(const Dot& dot, uint64_t place) {
  std::array<uint64_t, 3> words{dot.actor, dot.counter, place};
  for (uint64_t& word : words) boost::endian::native_to_little_inplace(word);
  return StableHash({reinterpret_cast<const char*>(words.data()), sizeof(words)});
}

// Removal metadata is left out, as each site drops it in its own time.
uint64_t DigestOf(std::string_view path, const Entry& entry) {
  uint64_t sum = 0;
  for (const Item& item : entry.items) sum += DigestOf(item.dot, StableHash(path));
  return sum;
}

void Unhide(Head& head) {
  ++head.size;
  if (head.hidden != 0) --head.hidden;
}

void Account(Head& head, std::string_view path, const Entry& before, const Entry& after) {
  if (path.empty() || IsObjectPiece(path)) return;
  if (IsRootMember(path) && before.present() && head.size == 0) Unhide(head);
  if (IsRootMember(path)) head.size += static_cast<int>(after.present()) - static_cast<int>(before.present());
  head.entry_count += static_cast<int>(before.empty()) - static_cast<int>(after.empty());
  head.entries_digest += DigestOf(path, after) - DigestOf(path, before);
}

// One cell could not hold these assignments of a register, so large ones that have lost go, as if overwritten. No item
// of another type is as large, and shares its entry.
void ShedLosers(Edit& edit, Entry& entry) {
  constexpr size_t kEntryBytesMax = 9 * kMiB;
  constexpr size_t kLargeBytes = 128 * kKiB;
  size_t bytes = 0;
  for (const Item& item : entry.items) bytes += item.bytes.size();
  if (bytes <= kEntryBytesMax) return;
  const Dot winner = entry.Latest().dot;
  const auto is_shed = [&](const Item& item) { return item.dot != winner && item.bytes.size() > kLargeBytes; };
  if (std::erase_if(entry.items, is_shed) != 0) edit.dot();
}

// The sender may itself hold more than its clock covers.
void NoteAhead(Head& head, const Entries& changed, const Clock& their_clock) {
  if (!changed.empty()) head.ahead.Join(their_clock);
  for (const auto& [path, entry] : changed) {
    for (const Item& item : entry.items) head.ahead.Add(item.dot);
    for (const Dot& veto : entry.vetoes) head.ahead.Add(veto);
  }
  if (head.clock.Covers(head.ahead)) head.ahead.Clear();
}

}  // namespace

uint64_t State::Digest() const {
  uint64_t sum = head.entries_digest + DigestOf({}, root());
  for (const Dot& dot : head.clock.dots()) sum += DigestOf(dot, 0);
  return sum;
}

Clock State::WritesUpTo(uint64_t epoch) const {
  Clock writes = head.clock;
  writes.Join(head.ahead);
  if (head.epoch > epoch) writes.LimitTo({head.actor, 0});
  for (const Head::EarlierActor& earlier : head.earlier_actors) {
    if (earlier.epoch > epoch) writes.LimitTo({earlier.actor, 0});
  }
  return writes;
}

void State::BeginDropping(const Clock& actors) {
  // A counter with a part that is ahead could not be deleted meanwhile.
  std::erase_if(entries[""].items, [&](const Item& item) { return item.accumulates() && actors.Covers(item.dot); });
  head.ahead.Join(actors);
  for (const Dot& dot : actors.dots()) head.clock.LimitTo({dot.actor, 0});
}

void State::FinishDropping(const Clock& actors) {
  for (const Dot& dot : actors.dots()) head.ahead.LimitTo({dot.actor, 0});
  if (head.clock.Covers(head.ahead)) head.ahead.Clear();
}

const Entry& State::At(std::string_view path) const {
  static const Entry kNone;
  const auto found = entries.find(path);
  return found == entries.end() ? kNone : found->second;
}

const Clock& Delta::CauseOf(const std::string& path) const {
  const auto found = causes.find(path);
  return found == causes.end() ? clock : found->second;
}

Edit::Edit(State& state, const Site& site)
    : state_(state),
      site_(site),
      since_(state.head.clock),
      has_removals_(std::ranges::any_of(state.entries, [](const auto& each) { return HasRemovals(each.second); })) {}

Entry& Edit::Touch(std::string_view path) {
  const auto place = state_.entries.try_emplace(std::string(path)).first;
  Entry& entry = place->second;
  before_.try_emplace(place->first, entry);
  if (!has_removals_) return entry;
  Removals around;
  ForEachAncestor(path, [&](std::string_view ancestor) { around.Add(state_.At(ancestor)); });
  const size_t items = entry.items.size();
  // The size has left this member out already, and Finish() will see it go.
  const auto is_swept = [&](const Item& item) { return around.sweeping.Covers(item.dot); };
  if (IsRootMember(path) && entry.present() && std::ranges::all_of(entry.items, is_swept)) Unhide(state_.head);
  Settle(entry, around, site_.has_peers);
  // A deduction is news to other sites, and only a dot makes them take notice.
  if (entry.items.size() != items && !entry.deductions.empty()) dot();
  return entry;
}

Dot Edit::dot() {
  if (dot_) return *dot_;
  Head& head = state_.head;
  if (head.site != site_.id || head.epoch < site_.epoch) {
    if (head.epoch != 0) head.earlier_actors.push_back({head.actor, head.epoch});
    head.site = site_.id;
    head.epoch = site_.epoch;
    head.actor = site_.spare_actor;
  }
  dot_ = {head.actor, head.clock.CounterOf(head.actor) + 1};
  head.clock.Add(*dot_);
  return *dot_;
}

// A context can be ahead only in what other sites wrote. Kept as it is, it would remove this site's later writes.
Clock Edit::Usable(const Clock& context) const {
  if (!site_.has_peers) return since_.Intersection(context);
  Clock usable = context;
  usable.LimitTo({state_.head.actor, since_.CounterOf(state_.head.actor)});
  return usable;
}

void Edit::Remove(std::string_view path, bool has_inside, const std::optional<Clock>& context) {
  Entry& entry = Touch(path);
  const bool was_present = entry.present();
  dot();
  const Clock seen = context ? Usable(*context) : state_.head.clock;
  // What this change writes from here on must not count as seen.
  if (!context) dot_.reset();
  RemoveSeen(entry, seen, site_.has_peers);
  if (site_.has_peers && (has_inside || !state_.head.clock.Covers(seen))) entry.removed.Join(seen);
  // Without peers, nothing is inside an entry that is absent.
  if (has_inside && (was_present || site_.has_peers)) entry.sweeping.Join(seen);
  has_removals_ |= HasRemovals(entry);
}

Stamp Edit::StampAfter(const Entry& entry) const {
  return {entry.present() ? std::max(site_.now_us, entry.Latest().stamp.time + 1) : site_.now_us, site_.id};
}

void Edit::FinishSweep(std::string_view path, const Clock& swept) {
  Entry& entry = Touch(path);
  if (entry.sweeping != swept) return;
  entry.sweeping.Clear();
  if (path.empty()) state_.head.size += std::exchange(state_.head.hidden, 0);
}

Delta Edit::Finish() {
  Delta delta{std::move(since_), state_.head.clock, std::move(before_)};
  for (auto touched = delta.entries.begin(); touched != delta.entries.end();) {
    auto& [path, entry] = *touched;
    const auto now = state_.entries.find(path);
    Account(state_.head, path, entry, now->second);
    const bool changed = entry != now->second;
    if (changed) entry = now->second;
    if (now->second.empty()) state_.entries.erase(now);
    touched = changed ? std::next(touched) : delta.entries.erase(touched);
  }
  return delta;
}

Delta WholeDelta(const State& state, const Entries& other_paths) {
  Delta delta{{}, state.head.clock, state.entries};
  for (const auto& [path, entry] : other_paths) delta.entries.try_emplace(path);
  return delta;
}

std::optional<Delta> Merge(State& state, const Delta& delta, const Site& site) {
  if (!state.head.clock.Covers(delta.since)) return std::nullopt;
  return MergePart(state, delta, delta.clock, site);
}

Delta MergePart(State& state, const Delta& part, const Clock& reached, const Site& site) {
  Edit edit(state, site);
  // This site's own removals are carried out on what it held when it made them, before anything newer is let in.
  for (const auto& [path, theirs] : part.entries) edit.Touch(path);
  for (const auto& [path, theirs] : part.entries) {
    Entry& ours = state.entries.at(path);
    Merge(ours, state.head.clock, theirs, part.clock);
    Removals around;
    ForEachAncestor(path, [&](std::string_view ancestor) { around.all.Join(state.At(ancestor).removed); });
    Settle(ours, around, site.has_peers);
    ShedLosers(edit, ours);
  }
  state.head.clock.Join(reached);
  Delta change = edit.Finish();
  NoteAhead(state.head, change.entries, part.clock);
  return change;
}

}  // namespace cellar::crdt
