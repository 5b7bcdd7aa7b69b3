#include "crdt/codec.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"
#include "base/hash.h"
#include "crdt/totals.h"
#include "stored.pb.h"

namespace cellar::crdt {
namespace {

template <typename Message>
using Repeated = google::protobuf::RepeatedPtrField<Message>;

// context := key_hash:u64 stored.Clock checksum:u32
using Checksum = uint32_t;
constexpr size_t kContextBytesMin = sizeof(uint64_t) + sizeof(Checksum);
// Room for thousands of actors.
constexpr size_t kContextBytesMax = 64 * kKiB;
constexpr Total kHighUnit = Total{1} << 64;

void Store(const Dot& dot, auto& out) {
  out.set_actor(dot.actor);
  out.set_counter(dot.counter);
}

void Store(std::span<const Dot> dots, Repeated<stored::Dot>& out) {
  for (const Dot& dot : dots) Store(dot, *out.Add());
}

void Store(const std::vector<Item>& items, Repeated<stored::Item>& out) {
  for (const Item& item : items) {
    stored::Item& added = *out.Add();
    Store(item.dot, added);
    added.set_run(item.run);
    added.set_total(static_cast<int64_t>(item.total));
    added.set_total_high(static_cast<int64_t>(WrappingDifference(item.total, added.total()) >> 64));
    added.set_time(item.stamp.time);
    added.set_site(item.stamp.site);
    if (!item.bytes.empty()) added.set_bytes(item.bytes);
  }
}

void Store(const Entry& entry, stored::Entry& out) {
  Store(entry.items, *out.mutable_items());
  Store(entry.vetoes, *out.mutable_vetoes());
  Store(entry.deductions, *out.mutable_deductions());
  Store(entry.removed.dots(), *out.mutable_removed());
  Store(entry.sweeping.dots(), *out.mutable_sweeping());
}

Dot LoadDot(const auto& dot) { return {dot.actor(), dot.counter()}; }

Clock Load(const Repeated<stored::Dot>& dots) {
  Clock clock;
  for (const stored::Dot& dot : dots) clock.Add(LoadDot(dot));
  return clock;
}

std::vector<Item> Load(const Repeated<stored::Item>& items) {
  std::vector<Item> loaded;
  loaded.reserve(items.size());
  for (const stored::Item& item : items) {
    loaded.push_back({LoadDot(item),
                      item.run(),
                      WrappingSum(item.total(), item.total_high() * kHighUnit),
                      {item.time(), item.site()},
                      item.bytes()});
  }
  return loaded;
}

Entry Load(const stored::Entry& entry) {
  Entry loaded{Load(entry.items()), {}, Load(entry.deductions()), Load(entry.removed()), Load(entry.sweeping())};
  for (const stored::Dot& veto : entry.vetoes()) loaded.vetoes.push_back(LoadDot(veto));
  return loaded;
}

bool Parse(std::string_view bytes, google::protobuf::MessageLite& message) {
  return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

template <typename Message>
Message ParseCell(std::string_view bytes) {
  Message message;
  if (!Parse(bytes, message)) throw Error(Code::kCorruption, "a stored cell of a data type or object is damaged");
  return message;
}

std::string ChecksumOf(std::string_view bytes) { return BigEndian(static_cast<Checksum>(StableHash(bytes))); }

}  // namespace

std::string EncodeEntry(const Entry& entry) {
  stored::Entry out;
  Store(entry, out);
  return out.SerializeAsString();
}

Entry DecodeEntry(std::string_view bytes) { return Load(ParseCell<stored::Entry>(bytes)); }

std::string EncodeHead(const State& state) {
  const Head& head = state.head;
  stored::Head out;
  Store(head.clock.dots(), *out.mutable_clock());
  out.set_site(head.site);
  out.set_actor(head.actor);
  out.set_size(head.size);
  out.set_epoch(head.epoch);
  for (const auto& [actor, epoch] : head.earlier_actors) {
    stored::EarlierActor& added = *out.add_earlier_actors();
    added.set_actor(actor);
    added.set_epoch(epoch);
  }
  out.set_entry_count(head.entry_count);
  out.set_entries_digest(head.entries_digest);
  out.set_last_merge(head.last_merge);
  out.set_hidden(head.hidden);
  Store(head.ahead.dots(), *out.mutable_ahead());
  Store(state.root(), *out.mutable_root());
  for (const RecentRemovals::Removal& removal : head.recent_removals.removals) {
    stored::Removal& added = *out.add_recent_removals();
    Store(removal.dot, *added.mutable_dot());
    added.set_path_hash(removal.path_hash);
  }
  Store(head.recent_removals.forgotten.dots(), *out.mutable_forgotten_removals());
  return out.SerializeAsString();
}

State DecodeHead(std::string_view bytes) {
  const auto head = ParseCell<stored::Head>(bytes);
  State state{{Load(head.clock()),
               head.site(),
               head.actor(),
               head.size(),
               {{}, Load(head.forgotten_removals())},
               head.epoch(),
               {},
               head.entry_count(),
               head.entries_digest(),
               head.last_merge(),
               Load(head.ahead()),
               head.hidden()},
              {}};
  for (const stored::Removal& removal : head.recent_removals()) {
    state.head.recent_removals.removals.push_back({LoadDot(removal.dot()), removal.path_hash()});
  }
  for (const stored::EarlierActor& earlier : head.earlier_actors())
    state.head.earlier_actors.push_back({earlier.actor(), earlier.epoch()});
  state.entries.emplace(std::string(), Load(head.root()));
  return state;
}

std::string EncodeDelta(const Delta& delta) {
  stored::Delta out;
  Store(delta.since.dots(), *out.mutable_since());
  Store(delta.clock.dots(), *out.mutable_clock());
  for (const auto& [path, entry] : delta.entries) {
    stored::EntryAtPath& added = *out.add_entries();
    if (const Clock& cause = delta.CauseOf(path); cause != delta.clock) Store(cause.dots(), *added.mutable_cause());
    added.set_path(path);
    Store(entry, *added.mutable_entry());
  }
  return out.SerializeAsString();
}

Delta DecodeDelta(std::string_view bytes) {
  const auto in = ParseCell<stored::Delta>(bytes);
  Delta delta{Load(in.since()), Load(in.clock()), {}};
  for (const stored::EntryAtPath& each : in.entries()) {
    delta.entries.emplace_hint(delta.entries.end(), each.path(), Load(each.entry()));
    if (!each.cause().empty()) delta.causes.emplace(each.path(), Load(each.cause()));
  }
  return delta;
}

std::string EncodeClock(const Clock& clock) {
  stored::Clock out;
  Store(clock.dots(), *out.mutable_dots());
  return out.SerializeAsString();
}

Clock DecodeClock(std::string_view bytes) { return Load(ParseCell<stored::Clock>(bytes).dots()); }

std::string EncodeContext(std::string_view key, const Clock& clock) {
  const std::string context = BigEndian(StableHash(key)) + EncodeClock(clock);
  return context + ChecksumOf(context);
}

Clock DecodeContext(std::string_view key, std::string_view context) {
  const std::string_view checked = context.substr(0, context.size() - std::min(context.size(), sizeof(Checksum)));
  stored::Clock dots;
  if (context.size() < kContextBytesMin || context.size() > kContextBytesMax ||
      !context.ends_with(ChecksumOf(checked)) || !Parse(checked.substr(sizeof(uint64_t)), dots)) {
    throw Error(Code::kInvalidArgument,
                "the context or vector clock is garbled; send it exactly as a read returned it");
  }
  return ReadBigEndian<uint64_t>(context) == StableHash(key) ? Load(dots.dots()) : Clock();
}

}  // namespace cellar::crdt
