#include "support/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/replica.h"

namespace cellar::test {
namespace {

using crdt::Kind;
using crdt::Operation;

bool StartsWith(const auto& path, const auto& prefix) {
  return path.size() >= prefix.size() && std::equal(prefix.begin(), prefix.end(), path.begin());
}

auto Child(auto path, const std::string& name, Kind kind) {
  path.emplace_back(name, kind);
  return path;
}

bool OnlyRemoves(const Operation& operation) {
  const bool names_something = operation.members.size() + operation.removes.size() + operation.updates.size() != 0;
  return names_something && std::ranges::all_of(operation.members, &crdt::MemberChange::removes) &&
         std::ranges::all_of(operation.updates, OnlyRemoves);
}

}  // namespace

void History::Add(Known& known, Event event) {
  event.stamp = now_.value_or(crdt::Stamp{events_.size()});
  if (!event.value.empty()) {
    for (const size_t replaced : LiveAt(known, event.path))
      event.stamp.time = std::max(event.stamp.time, events_[replaced].stamp.time + 1);
  }
  known.set(events_.size());
  events_.push_back(std::move(event));
}

void History::Apply(Known& known, const Operation& operation, const std::optional<Known>& context) {
  Apply(known, operation, {}, context);
}

void History::Apply(Known& known, const Operation& operation, const Path& path, const std::optional<Known>& context) {
  if (operation.kind == Kind::kCounter) {
    Add(known, {Event::Type::kCount, path, known, {}, operation.amount});
  } else if (operation.kind == Kind::kRegister) {
    Add(known, {Event::Type::kWrite, path, known, operation.value});
  } else if (operation.kind == Kind::kFlag) {
    if (!path.empty() && !operation.enable) Remove(known, path, context.value_or(known));
    Add(known, {Event::Type::kWrite, path, known, operation.enable ? "on" : "off"});
  } else {
    if (context || !OnlyRemoves(operation) || !LiveAt(known, path).empty())
      Add(known, {Event::Type::kWrite, path, known});
    ApplyInside(known, operation, path, context);
  }
}

void History::ApplyInside(Known& known, const Operation& operation, const Path& path,
                          const std::optional<Known>& context) {
  for (const crdt::MemberChange& change : operation.members) {
    const Path member = Child(path, change.member, operation.kind);
    if (change.removes && context) {
      Remove(known, member, *context);
    } else {
      Add(known, {change.removes ? Event::Type::kVeto : Event::Type::kWrite, member, known});
    }
  }
  for (const crdt::Field& field : operation.removes) {
    Remove(known, Child(path, field.name, field.kind), context.value_or(known));
  }
  for (const Operation& update : operation.updates)
    Apply(known, update, Child(path, update.name, update.kind), context);
}

// A counter goes whole, as it is here, if all of it was seen. Otherwise it stays whole.
void History::Remove(Known& known, const Path& path, Known seen) {
  Known undone = seen;
  for (size_t index = 0; index < events_.size(); ++index) {
    if (events_[index].type != Event::Type::kCount) continue;
    const std::vector<size_t> counts = LiveAt(known, events_[index].path);
    undone[index] = known[index] && std::ranges::all_of(counts, [&](size_t count) { return seen[count]; });
  }
  Add(known, {Event::Type::kRemove, path, undone});
}

std::vector<size_t> History::LiveAt(const Known& known, const Path& path) const {
  Known undone;
  Known vetoes;
  std::vector<size_t> writes;
  for (size_t index = 0; index < events_.size(); ++index) {
    const Event& event = events_[index];
    if (!known[index] || !StartsWith(path, event.path)) continue;
    if (event.type == Event::Type::kRemove) {
      undone |= event.others;
    } else if (event.type == Event::Type::kVeto) {
      vetoes.set(index);
    } else if (event.path.size() == path.size()) {
      writes.push_back(index);
    }
  }
  std::erase_if(writes, [&](size_t write) { return undone[write] || (vetoes & ~events_[write].others).any(); });
  return writes;
}

std::optional<std::string> History::ValueAt(const Known& known, const Path& path, Kind kind) const {
  const std::vector<size_t> live = LiveAt(known, path);
  if (!crdt::IsScalar(kind)) {
    std::string inside = Inside(known, path, kind);
    return live.empty() && (inside.empty() || path.empty()) ? std::nullopt : std::optional(inside);
  }
  if (live.empty()) return std::nullopt;
  crdt::Total total = 0;
  bool any_on = false;
  for (const size_t index : live) {
    total += events_[index].amount;
    any_on |= events_[index].value == "on";
  }
  if (kind == Kind::kCounter) return fmt::format("{}", total);
  if (kind == Kind::kFlag && !path.empty()) return any_on ? "on" : "off";
  return events_[std::ranges::max(live, {}, [this](size_t index) { return events_[index].stamp; })].value;
}

std::string History::Inside(const Known& known, const Path& path, Kind kind) const {
  std::set<Path::value_type> children;
  for (const Event& event : events_) {
    if (event.path.size() > path.size() && StartsWith(event.path, path)) children.insert(event.path[path.size()]);
  }
  std::string text;
  for (const auto& [name, child_kind] : children) {
    const Path child = Child(path, name, child_kind);
    if (kind != Kind::kMap) {
      if (!LiveAt(known, child).empty()) text += name + " ";
    } else if (const std::optional<std::string> value = ValueAt(known, child, child_kind)) {
      text += fmt::format("{}_{}({}) ", name, NameOf(child_kind), *value);
    }
  }
  return text;
}

std::string History::Value(const Known& known) const {
  return ValueAt(known, {}, kind_).value_or(std::string(kMissing));
}

}  // namespace cellar::test
