#include "crdt/entry.h"

#include <algorithm>
#include <tuple>

namespace cellar::crdt {
namespace {

Dot DotOf(const Dot& dot) { return dot; }
Dot DotOf(const Item& item) { return item.dot; }
constexpr auto kByDot = [](const auto& element) { return DotOf(element); };

// Keeps what both sides hold, and what one holds and the other has not seen.
template <typename Element>
void MergeDotted(std::vector<Element>& ours, const Clock& our_clock, const std::vector<Element>& theirs,
                 const Clock& their_clock) {
  std::erase_if(ours, [&](const Element& element) {
    return their_clock.Covers(DotOf(element)) && !std::ranges::binary_search(theirs, DotOf(element), {}, kByDot);
  });
  for (const Element& element : theirs) {
    if (!our_clock.Covers(DotOf(element))) ours.push_back(element);
  }
  std::ranges::sort(ours, {}, kByDot);
}

void Deduct(Entry& entry, const Item& item) {
  const auto place = std::ranges::lower_bound(entry.deductions, Dot{item.dot.actor, 0}, {}, kByDot);
  if (place == entry.deductions.end() || place->dot.actor != item.dot.actor) {
    entry.deductions.insert(place, item);
  } else if (place->dot < item.dot) {
    *place = item;
  }
}

bool HasSeenVetoes(const Clock& clock, const Entry& entry) {
  return std::ranges::all_of(entry.vetoes, [&](const Dot& veto) { return clock.Covers(veto); });
}

void RemovePlainItems(Entry& entry, const Clock& context) {
  std::erase_if(entry.items, [&](const Item& item) { return !item.accumulates() && context.Covers(item.dot); });
}

}  // namespace

const Item* Entry::DeductionFrom(const Item& item) const {
  const auto found = std::ranges::find_if(deductions, [&](const Item& deduction) {
    return deduction.dot.actor == item.dot.actor && deduction.run == item.run;
  });
  return found == deductions.end() ? nullptr : &*found;
}

const Item& Entry::Latest() const {
  return *std::ranges::max_element(items, {}, [](const Item& item) { return std::tie(item.stamp, item.dot); });
}

void Entry::Insert(Item item) {
  const auto place = std::ranges::lower_bound(items, item.dot, {}, kByDot);
  if (place != items.end() && place->dot == item.dot) {
    *place = std::move(item);
  } else {
    items.insert(place, std::move(item));
  }
}

void Removals::Add(const Entry& around) {
  all.Join(around.removed);
  sweeping.Join(around.sweeping);
}

void RemoveSeen(Entry& entry, const Clock& context, bool keeps_metadata) {
  RemovePlainItems(entry, context);
  const auto is_unseen = [&](const Item& item) { return item.accumulates() && !context.Covers(item.dot); };
  if (std::ranges::any_of(entry.items, is_unseen)) return;
  for (const Item& item : entry.items) {
    if (keeps_metadata && item.accumulates()) Deduct(entry, item);
  }
  std::erase_if(entry.items, [](const Item& item) { return item.accumulates(); });
}

void Settle(Entry& entry, const Removals& around, bool keeps_metadata) {
  if (!entry.removed.empty()) RemovePlainItems(entry, entry.removed);
  if (!around.all.empty()) RemovePlainItems(entry, around.all);
  if (!around.sweeping.empty()) RemoveSeen(entry, around.sweeping, keeps_metadata);
}

void Merge(Entry& ours, const Clock& our_clock, const Entry& theirs, const Clock& their_clock) {
  // A site that has seen a veto holds only items that follow it. One that has not can hold none that do.
  const bool ours_are_vetoed = !HasSeenVetoes(our_clock, theirs);
  const bool theirs_are_vetoed = !HasSeenVetoes(their_clock, ours);
  const std::vector<Item> none;
  if (ours_are_vetoed) ours.items.clear();
  MergeDotted(ours.items, our_clock, theirs_are_vetoed ? none : theirs.items, their_clock);
  MergeDotted(ours.vetoes, our_clock, theirs.vetoes, their_clock);
  for (const Item& deduction : theirs.deductions) Deduct(ours, deduction);
  ours.removed.Join(theirs.removed);
}

}  // namespace cellar::crdt
