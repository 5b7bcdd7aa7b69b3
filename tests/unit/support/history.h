#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "crdt/entry.h"
#include "crdt/operation.h"

namespace cellar::test {

// The merge rules of docs/data-types.md, said as plainly as possible: a list of everything that any site did to one
// key, from which the value follows for any part of it that a site knows. It has no dots and forgets nothing.
class History {
 public:
  static constexpr size_t kEventsMax = 1024;
  using Known = std::bitset<kEventsMax>;

  explicit History(crdt::Kind kind) : kind_(kind) {}

  // That of the site that makes the next events. Without this, later events have later clocks.
  void SetClock(crdt::Stamp now) { now_ = now; }

  // These add the new events to `known`.
  void Apply(Known& known, const crdt::Operation& operation, const std::optional<Known>& context);
  void Delete(Known& known) { Remove(known, {}, known); }

  // In the form of ValueText.
  [[nodiscard]] std::string Value(const Known& known) const;

 private:
  // Of fields, and then perhaps of a member, whose kind is that of its set.
  using Path = std::vector<std::pair<std::string, crdt::Kind>>;

  struct Event {
    enum class Type : uint8_t { kWrite, kCount, kRemove, kVeto };

    Type type;
    Path path;
    // For a remove, what it undoes. Otherwise what came before.
    Known others;
    std::string value{};
    crdt::Total amount = 0;
    crdt::Stamp stamp{};
  };

  void Add(Known& known, Event event);
  void Apply(Known& known, const crdt::Operation& operation, const Path& path, const std::optional<Known>& context);
  void ApplyInside(Known& known, const crdt::Operation& operation, const Path& path,
                   const std::optional<Known>& context);
  void Remove(Known& known, const Path& path, Known seen);
  [[nodiscard]] std::vector<size_t> LiveAt(const Known& known, const Path& path) const;
  [[nodiscard]] std::optional<std::string> ValueAt(const Known& known, const Path& path, crdt::Kind kind) const;
  [[nodiscard]] std::string Inside(const Known& known, const Path& path, crdt::Kind kind) const;

  crdt::Kind kind_;
  std::optional<crdt::Stamp> now_;
  std::vector<Event> events_;
};

}  // namespace cellar::test
