#include "support/replica.h"

#include <fmt/format.h>

#include "crdt/codec.h"

namespace cellar::test {

void ValueText::Counter(crdt::Total total) { text += fmt::format("{}", total); }

void ValueText::BeginField(std::string_view name, crdt::Kind kind) {
  text += fmt::format("{}_{}(", name, NameOf(kind));
}

bool Replica::Apply(const crdt::Operation& operation, std::optional<crdt::Clock> context, int precision) {
  crdt::State changed = state;
  std::optional<crdt::Delta> delta = crdt::Update(operation, std::move(context), precision).Apply(changed, site);
  if (!delta) return false;
  state = std::move(changed);
  Record(std::move(*delta));
  return true;
}

bool Replica::Sweep(size_t entries_max) {
  const crdt::Entries entries = state.entries;
  crdt::Edit edit(state, site);
  bool finished = true;
  for (auto field = entries.begin(); field != entries.end(); ++field) {
    if (field->second.sweeping.empty()) continue;
    for (auto inside = std::next(field); inside != entries.end() && inside->first.starts_with(field->first); ++inside) {
      finished = finished && entries_max-- > 0;
      if (finished) edit.Touch(inside->first);
    }
    if (finished) edit.FinishSweep(field->first, field->second.sweeping);
  }
  Record(edit.Finish());
  return finished;
}

bool Replica::Receive(const crdt::Delta& delta) {
  std::optional<crdt::Delta> changed = crdt::Merge(state, delta, site);
  if (changed) Record(std::move(*changed));
  return changed.has_value();
}

void Replica::Record(crdt::Delta delta) {
  crdt::State stored = crdt::DecodeHead(crdt::EncodeHead(state));
  std::erase_if(stored.entries, [](const auto& root) { return root.second.empty(); });
  for (const auto& [path, entry] : state.entries) {
    if (!path.empty()) stored.entries[path] = crdt::DecodeEntry(crdt::EncodeEntry(entry));
  }
  state = std::move(stored);
  if (!delta.entries.empty() || delta.since != delta.clock) log.push_back(std::move(delta));
}

std::string Replica::Value() const {
  if (!state.exists()) return std::string(kMissing);
  ValueText sink;
  crdt::ValueReader reader(kind_, state.root(), sink);
  for (const auto& [path, entry] : state.entries) {
    if (!path.empty()) reader.Add(path, entry);
  }
  reader.Finish();
  return sink.text;
}

}  // namespace cellar::test
