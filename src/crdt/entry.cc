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
  // Part of a large value can arrive before its clock does, and then again.
  ours.erase(std::ranges::unique(ours, {}, kByDot).begin(), ours.end());
}

// The clocks see to this, but for items that have arrived before their clock.
void DropSuperseded(std::vector<Item>& items) {
  for (size_t later = items.size(); later-- > 1;) {
    const Item& earlier = items[later - 1];
    if (earlier.accumulates() && items[later].accumulates() && earlier.dot.actor == items[later].dot.actor) {
      items.erase(items.begin() + static_cast<ptrdiff_t>(later) - 1);
    }
  }
}

void Deduct(Entry& entry, const Item& item) {
  const auto place = std::ranges::lower_bound(entry.deductions, Dot{item.dot.actor, 0}, {}, kByDot);
  if (place == entry.deductions.end() || place->dot.actor != item.dot.actor) {
    entry.deductions.insert(place, item);
  } else if (place->dot < item.dot) {
    *place = item;
  }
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

bool Entry::HasVetoBeyond(const Clock& clock) const {
  return !std::ranges::all_of(vetoes, [&](const Dot& veto) { return clock.Covers(veto); });
}

Entry Entry::Leftovers() const {
  Entry left{.vetoes = vetoes, .deductions = deductions, .removed = removed, .sweeping = sweeping};
  for (const Item& item : items) {
    if (const Item* in_use = DeductionFrom(item)) std::erase(left.deductions, *in_use);
  }
  return left;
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
  const bool ours_are_vetoed = theirs.HasVetoBeyond(our_clock);
  const bool theirs_are_vetoed = ours.HasVetoBeyond(their_clock);
  const std::vector<Item> none;
  if (ours_are_vetoed) ours.items.clear();
  MergeDotted(ours.items, our_clock, theirs_are_vetoed ? none : theirs.items, their_clock);
  DropSuperseded(ours.items);
  MergeDotted(ours.vetoes, our_clock, theirs.vetoes, their_clock);
  for (const Item& deduction : theirs.deductions) Deduct(ours, deduction);
  ours.removed.Join(theirs.removed);
}

}  // namespace cellar::crdt
