#include "crdt/clock.h"

#include <algorithm>

namespace cellar::crdt {
namespace {

auto PlaceOf(auto& dots, Actor actor) { return std::ranges::lower_bound(dots, actor, {}, &Dot::actor); }

}  // namespace

uint64_t Clock::CounterOf(Actor actor) const {
  const auto* found = PlaceOf(dots_, actor);
  return found != dots_.end() && found->actor == actor ? found->counter : 0;
}

bool Clock::Covers(const Clock& other) const {
  return std::ranges::all_of(other.dots_, [this](const Dot& dot) { return Covers(dot); });
}

void Clock::Add(const Dot& dot) {
  auto* place = PlaceOf(dots_, dot.actor);
  if (place != dots_.end() && place->actor == dot.actor) {
    place->counter = std::max(place->counter, dot.counter);
  } else if (dot.counter != 0) {
    dots_.insert(place, dot);
  }
}

void Clock::Join(const Clock& other) {
  for (const Dot& dot : other.dots_) Add(dot);
}

void Clock::LimitTo(const Dot& last) {
  if (CounterOf(last.actor) <= last.counter) return;
  dots_.erase(PlaceOf(dots_, last.actor));
  Add(last);
}

Clock Clock::Intersection(const Clock& other) const {
  Clock both;
  for (const Dot& dot : dots_) both.Add({dot.actor, std::min(dot.counter, other.CounterOf(dot.actor))});
  return both;
}

}  // namespace cellar::crdt
