#include "crdt/state.h"

#include <algorithm>

#include "crdt/path.h"

namespace cellar::crdt {
namespace {

bool HasRemovals(const Entry& entry) { return !entry.removed.empty() || !entry.sweeping.empty(); }

}  // namespace

const Entry& State::At(std::string_view path) const {
  static const Entry kNone;
  const auto found = entries.find(path);
  return found == entries.end() ? kNone : found->second;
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
  if (IsRootMember(path) && entry.present() && std::ranges::all_of(entry.items, is_swept)) ++state_.head.size;
  Settle(entry, around, site_.has_peers);
  // A deduction is news to other sites, and only a dot makes them take notice.
  if (entry.items.size() != items && !entry.deductions.empty()) dot();
  return entry;
}

Dot Edit::dot() {
  if (dot_) return *dot_;
  Head& head = state_.head;
  if (head.site != site_.id) {
    head.site = site_.id;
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
  // Copied, as GCC takes a move from an empty InlinedVector for a read of uninitialised bytes.
  const Clock none;
  if (entry.sweeping == swept) entry.sweeping = none;
}

Delta Edit::Finish() {
  Delta delta{std::move(since_), state_.head.clock, std::move(before_)};
  for (auto touched = delta.entries.begin(); touched != delta.entries.end();) {
    auto& [path, entry] = *touched;
    const auto now = state_.entries.find(path);
    if (IsRootMember(path))
      state_.head.size += static_cast<int>(now->second.present()) - static_cast<int>(entry.present());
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
  Edit edit(state, site);
  // This site's own removals are carried out on what it held when it made them, before anything newer is let in.
  for (const auto& [path, theirs] : delta.entries) edit.Touch(path);
  for (const auto& [path, theirs] : delta.entries) {
    Entry& ours = state.entries.at(path);
    Merge(ours, state.head.clock, theirs, delta.clock);
    Removals around;
    ForEachAncestor(path, [&](std::string_view ancestor) { around.all.Join(state.At(ancestor).removed); });
    Settle(ours, around, site.has_peers);
  }
  state.head.clock.Join(delta.clock);
  return edit.Finish();
}

}  // namespace cellar::crdt
