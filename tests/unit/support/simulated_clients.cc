#include "support/simulated_clients.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <boost/json/object.hpp>
#include <boost/json/parse.hpp>

#include "crdt/codec.h"
#include "crdt/object.h"
#include "crdt/path.h"
#include "support/replica.h"
#include "support/text_stream.h"

namespace cellar::test {
namespace {

using crdt::Kind;
using crdt::Operation;

const BucketProps kObjectProps{.n_val = 3, .allow_mult = true, .keeps_siblings = true};
const BucketName kTunedBucket{"sets", "tuned"};

// The value of the sibling with this name. One in three lies in pieces.
std::string ValueNamed(const std::string& name) {
  return name + std::string(name.back() % 3 == 0 ? crdt::kSmallValueBytesMax : 1, '.');
}

bool Removes(const Operation& operation) {
  return !operation.removes.empty() || (operation.kind == Kind::kFlag && !operation.enable) ||
         std::ranges::any_of(operation.members, &crdt::MemberChange::removes) ||
         std::ranges::any_of(operation.updates, Removes);
}

std::string TextOf(const Operation& operation) {
  std::string text = fmt::format("{}_{}({}", operation.name, NameOf(operation.kind), operation.value);
  if (operation.kind == Kind::kCounter) text += fmt::format("{}", operation.amount);
  if (operation.kind == Kind::kFlag) text += operation.enable ? "on" : "off";
  for (const auto& [member, removes] : operation.members) text += (removes ? " -" : " +") + member;
  for (const auto& [name, kind] : operation.removes) text += fmt::format(" -{}_{}", name, NameOf(kind));
  for (const Operation& update : operation.updates) text += " " + TextOf(update);
  return text + ")";
}

// Such writes came with a range, ahead of their clock.
bool IsAhead(const crdt::Entry& entry, const crdt::Clock& clock) {
  const auto is_covered = [&](const crdt::Item& item) { return clock.Covers(item.dot); };
  return !std::ranges::all_of(entry.items, is_covered) || !std::ranges::all_of(entry.deductions, is_covered);
}

bool IsAhead(const crdt::State& state) {
  return std::ranges::any_of(state.entries, [&](const auto& each) { return IsAhead(each.second, state.head.clock); });
}

// Whether the write acts on something that the clock does not tell of, so that the model cannot follow it.
bool MeetsUnknown(const crdt::State& state, const ColumnSet& columns, bool removes_fields) {
  const crdt::Clock& clock = state.head.clock;
  const auto entries = columns.families().find(KeyRow::kEntryFamily);
  const auto is_ahead = [&](const std::string& path) { return IsAhead(state.At(path), clock); };
  const auto is_covered = [&](const crdt::Item& item) { return clock.Covers(item.dot); };
  return (removes_fields && !state.head.ahead.empty()) ||
         (state.exists() && std::ranges::none_of(state.root().items, is_covered)) ||
         (entries != columns.families().end() && std::ranges::any_of(entries->second, is_ahead));
}

// What is wrong with the head's sums, or empty.
std::string CheckSums(const crdt::State& stored) {
  crdt::State rebuilt;
  crdt::Merge(rebuilt, crdt::WholeDelta(stored, {}), {});
  const auto sums = [](const crdt::Head& head) { return std::array{head.size, head.entry_count, head.entries_digest}; };
  if (sums(rebuilt.head) != sums(stored.head)) {
    return fmt::format("has the sums {}, and not {}", fmt::join(sums(stored.head), " "),
                       fmt::join(sums(rebuilt.head), " "));
  }
  const auto is_piece = [](const auto& each) { return crdt::IsObjectPiece(each.first); };
  const auto is_large = [](const crdt::Item& item) { return crdt::HasPieces(item); };
  const bool fits =
      std::ranges::count_if(stored.entries, is_piece) == std::ranges::count_if(stored.root().items, is_large);
  return fits ? "" : "has other pieces than its siblings need";
}

}  // namespace

Clients::Clients(Timeline& timeline, Cluster& cluster)
    : timeline_(timeline),
      cluster_(cluster),
      member_count_(timeline.OneOf({2, 4, 10})),
      delete_odds_(timeline.OneOf({3, 8, 30})) {
  for (size_t count = timeline.OneOf({1, 2, 4, 9}); count > 0; --count) {
    const auto kind =
        timeline.OneOf<std::optional<Kind>>({Kind::kSet, Kind::kSet, Kind::kSet, Kind::kSet, Kind::kMap, Kind::kMap,
                                             Kind::kMap, Kind::kCounter, Kind::kCounter, Kind::kRegister, Kind::kFlag,
                                             Kind::kGrowOnlySet, Kind::kHyperLogLog, std::nullopt, std::nullopt});
    const std::string type = kind ? fmt::format("{}s", NameOf(*kind)) : std::string(kDefaultBucketType);
    const std::string name = fmt::format("k{}", count);
    keys_.push_back({{{type, name}, name}, kind});
  }
  cluster.on_commit = std::bind_front(&Clients::NoteCommit, this);
}

void Clients::AddMembers(Operation& set, Role role) {
  for (size_t left = timeline_.Below(4); left > 0; --left) {
    const bool removes = set.kind == Kind::kSet && role != Role::kAlone && timeline_.Below(5) < 2;
    const bool is_common = removes || (role == Role::kFounder && !timeline_.OneIn(4));
    set.members.push_back(
        {is_common ? std::to_string(timeline_.Below(member_count_)) : fmt::format("u{}", ++serials_), removes});
  }
  if (role == Role::kFork) set.members.push_back({fmt::format("u{}", ++serials_)});
}

Operation Clients::SomeOperation(Kind kind, Role role, int depth) {
  Operation operation{kind, depth == 1 && timeline_.OneIn(3) ? "b" : "a"};
  if (kind == Kind::kCounter) operation.amount = static_cast<int>(timeline_.Below(2000)) - 1000;
  if (kind == Kind::kRegister) operation.value = std::to_string(++serials_);
  if (kind == Kind::kFlag) operation.enable = role == Role::kAlone || timeline_.OneIn(2);
  if (!crdt::IsScalar(kind) && kind != Kind::kMap) AddMembers(operation, role);
  if (kind != Kind::kMap) return operation;
  for (size_t left = timeline_.Below(4); left > 0; --left) {
    const Kind field = timeline_.OneOf({Kind::kCounter, Kind::kSet, Kind::kMap, Kind::kRegister, Kind::kFlag});
    if (field == Kind::kMap && depth == 1) continue;
    Operation update = SomeOperation(field, role, depth + 1);
    if (role != Role::kAlone && timeline_.OneIn(3)) {
      operation.removes.push_back({update.name, field});
    } else {
      operation.updates.push_back(std::move(update));
    }
  }
  if (role == Role::kFork) operation.updates.push_back(SomeOperation(Kind::kCounter, role, depth + 1));
  return operation;
}

// It may be stale, or ahead of the site.
std::optional<crdt::Clock> Clients::SomeContext(Key& key, Place& place, Role role) {
  const auto row = place.disk.keys().find(key.row);
  key.contexts.push_back({&place, role == Role::kFounder,
                          row == place.disk.keys().end() ? crdt::Clock() : StateOf(row->second).head.clock});
  const bool takes_one = !key.kind || key.kind == Kind::kSet || (key.kind == Kind::kMap && role != Role::kFork);
  if (!takes_one || role == Role::kAlone || timeline_.OneIn(key.kind ? 2 : 4)) return std::nullopt;
  const size_t age = timeline_.OneIn(2) ? 0 : timeline_.Below(std::min<size_t>(key.contexts.size(), 6));
  const Context& context = key.contexts[key.contexts.size() - 1 - age];
  return context.place == &place || context.is_of_founder ? context.clock : key.contexts.back().clock;
}

void Clients::NoteLoss(Disk& lost) {
  has_losses_ = true;
  for (Key& key : keys_) {
    key.contexts.clear();
    // The counters inside a removed map are deducted by later changes, which may go with the disk.
    const auto row = lost.keys().find(key.row);
    if (key.kind != Kind::kMap || row == lost.keys().end()) continue;
    const auto has_removals = [](const auto& each) { return !each.second.removed.empty(); };
    key.is_exact &= std::ranges::none_of(StateOf(row->second).entries, has_removals);
  }
}

void Clients::Write(Server& server, Role role) {
  if (timeline_.OneIn(40)) {
    server.Serve(ChangeProps(server));
    return;
  }
  Key& key = keys_[timeline_.Below(keys_.size())];
  Request& request = requests_.emplace_back(Request{key, {}, SomeContext(key, server.place, role)});
  // What survives of a sketch that is deleted and changed at once is not the model's to say.
  const bool deletes = role != Role::kAlone && key.kind != Kind::kHyperLogLog && timeline_.OneIn(delete_odds_);
  if (key.kind && deletes) {
    request.context.reset();
  } else if (key.kind) {
    request.operation = SomeOperation(*key.kind, role, 0);
  } else if (!deletes) {
    request.operation = {.kind = Kind::kMap, .removes = {{"v", Kind::kSet}}};
    request.operation->updates.push_back({.kind = Kind::kSet, .name = "v", .members = {{std::to_string(++serials_)}}});
  }
  server.Serve(Send(server, requests_.size() - 1));
}

void Clients::DeleteSome(Server& server) {
  if (!server.site.host().standing().has_peers) return;
  for (Key& key : keys_) {
    if (key.kind == Kind::kHyperLogLog || timeline_.OneIn(3)) continue;
    requests_.push_back({key});
    server.Serve(Send(server, requests_.size() - 1));
  }
}

Task<> Clients::Send(Server& server, size_t number) {
  const Request& request = requests_[number];
  const Key& key = request.key;
  if (key.kind == Kind::kGrowOnlySet || key.kind == Kind::kHyperLogLog) {
    JsonProps chosen;
    chosen["datatype"] = NameOf(*key.kind);
    try {
      co_await server.buckets.CreateType(key.name.bucket.type, chosen);
    } catch (const Error& error) {
      if (error.code() != Code::kNamespaceExists) throw;
    }
  }
  Objects::Write write{.token = Token{.first_attempt = static_cast<Timestamp>(number)}};
  if (request.context) write.vclock = crdt::EncodeContext(key.row, *request.context);
  BucketProps props = kObjectProps;
  props.datatype = key.kind;
  if (!request.operation) {
    co_await server.objects.Delete(key.name, props, write);
  } else if (key.kind) {
    const DataTypes::Target target{key.row, *key.kind, crdt::kPrecisionDefault};
    const DataTypes::Request update{*request.operation, write.vclock, write.token};
    co_await server.data_types.Update(target, update);
  } else {
    const std::string& name = request.operation->updates.front().members.front().member;
    Metadata metadata;
    metadata.terms.push_back({"name_bin", name});
    Lease memory(server.budget);
    co_await server.objects.Put(key.name, props, write, std::move(metadata), ValueNamed(name),
                                Objects::Detail::kNothing, memory);
  }
}

Task<> Clients::ChangeProps(Server& server) {
  JsonProps changes;
  changes["old_vclock"] = ++serials_;
  co_await server.buckets.Change(kTunedBucket, changes);
}

History::Known Clients::KnownBy(const Key& key, const crdt::Clock& clock) {
  History::Known known;
  for (const auto& [dot, events] : key.writes) {
    if (clock.Covers(dot)) known |= events;
  }
  return known;
}

void Clients::NoteCommit(Place& place, const MemoryEngine::Commit& commit) {
  const bool is_props = commit.write.row.ends_with(kTunedBucket.name);
  const auto head = std::ranges::find(commit.changes, KeyRow::Single(KeyRow::kHeadFamily), &Change::column);
  if (head == commit.changes.end()) return;
  const crdt::State before = StateOf(commit.before);
  const crdt::State after = crdt::DecodeHead(head->value);
  const crdt::Dot dot{after.head.actor, after.head.clock.CounterOf(after.head.actor)};
  if (before.head.clock.Covers(dot)) return;
  if (is_props) {
    props_row_ = commit.write.row;
    choices_.push_back({after.root().Latest(), before.head.clock});
    return;
  }
  if (!commit.write.token) {
    // What is kept of a lost site's copy is open.
    const bool ends_copy = has_losses_ && !before.head.ahead.empty() && after.head.ahead.empty();
    for (Key& key : keys_) key.is_exact &= !ends_copy || key.row != commit.write.row;
    return;
  }
  const Request& request = requests_[commit.write.token->first_attempt.value_or(0)];
  Key& key = request.key;
  if (cluster_.narrates) {
    cluster_.Tell(fmt::format("s{} WRITES {} {} {}", place.number, key.name.key,
                              request.operation ? TextOf(*request.operation) : "delete",
                              request.context ? "with a context" : ""));
  }
  if (std::ranges::count(key.writes, dot, [](const auto& each) { return each.first; }) != 0)
    fault_ = "a dot was used twice";
  const bool removes_fields = key.kind == Kind::kMap && (!request.operation || Removes(*request.operation));
  if (key.kind && MeetsUnknown(before, commit.write.decider->columns, removes_fields)) key.is_exact = false;

  const History::Known earlier = KnownBy(key, place.disk.seen[key.row]);
  History::Known known = earlier;
  std::optional<History::Known> context;
  if (request.context) context = KnownBy(key, *request.context);
  key.history.SetClock({place.WallMicros(commit.decided_at), after.head.site});
  if (request.operation) {
    // A put without a context replaces nothing.
    key.history.Apply(known, *request.operation, key.kind ? context : context.value_or(History::Known()));
  } else if (context) {
    key.history.Apply(known, {.kind = Kind::kMap, .removes = {{"v", Kind::kSet}}}, context);
  } else {
    key.history.Delete(known);
  }
  key.writes.emplace_back(dot, known & ~earlier);
}

std::string Clients::Expected(const Key& key, const crdt::Clock& seen) {
  std::string value = key.history.Value(KnownBy(key, seen));
  if (!key.kind) {
    const size_t open = value.find('(');
    return open == std::string::npos ? "" : value.substr(open + 1, value.find(')') - open - 1);
  }
  if (key.kind != Kind::kHyperLogLog || value == kMissing) return value;
  Operation all{Kind::kHyperLogLog};
  for (const auto member : absl::StrSplit(value, ' ', absl::SkipEmpty())) all.members.push_back({std::string(member)});
  Replica sketch(Kind::kHyperLogLog, 1);
  sketch.Apply(all);
  return sketch.Value();
}

Task<std::string> Clients::Read(Server& server, const Key& key) {
  if (key.kind) {
    const DataTypes::Target target{key.row, *key.kind, crdt::kPrecisionDefault};
    TextStream stream;
    const DataTypes::Summary summary = co_await server.data_types.Fetch(target, stream);
    co_return summary.found ? stream.value.text : std::string(kMissing);
  }
  Lease memory(server.budget);
  const std::optional<Object> object =
      co_await server.objects.Get(key.name, kObjectProps, Objects::Detail::kValues, memory);
  std::set<std::string> names;
  for (size_t index = 0; object && index < object->siblings.size(); ++index) {
    const Sibling& sibling = object->siblings[index];
    if (sibling.is_tombstone) continue;
    const std::string& name = sibling.metadata.terms.at(0).term;
    names.insert(name + " ");
    if (sibling.value != ValueNamed(name)) fault_ = fmt::format("sibling {} has another value", name);
  }
  const IndexQuery query{"name_bin", "0", "a"};
  const std::unique_ptr<Listing> listing = server.indexes.Query(key.name.bucket, kObjectProps, query);
  std::set<std::string> indexed;
  const auto take = [&indexed](std::string_view /*key*/, std::string_view term) {
    indexed.insert(std::string(term) + " ");
  };
  for (bool more = true; more;) more = co_await listing->Next(memory, take);
  if (indexed != names) fault_ = fmt::format("the index of {} has {}", key.name.key, fmt::join(indexed, ""));
  co_return fmt::format("{}", fmt::join(names, ""));
}

std::string Clients::Check(Server& server, const std::vector<Place*>& survivors) {
  const auto seen_of = [&survivors](const std::string& row) {
    crdt::Clock seen;
    for (Place* place : survivors) seen.Join(place->disk.seen[row]);
    return seen;
  };
  const MemoryStore::Table& rows = server.place.disk.keys();
  for (Key& key : keys_) {
    if (const auto row = rows.find(key.row); row != rows.end()) {
      const crdt::State state = StateOf(row->second);
      if (const std::string wrong = CheckSums(state); !wrong.empty()) return key.name.key + " " + wrong;
      if (IsAhead(state)) return key.name.key + " holds writes that its clock does not cover";
    }
    const std::string value = timeline_.Await(Read(server, key));
    const std::string expected = Expected(key, seen_of(key.row));
    if (key.is_exact && value != expected)
      return fmt::format("{} is `{}`, and not `{}`", key.name.key, value, expected);
  }

  const crdt::Clock seen = seen_of(props_row_);
  crdt::Clock replaced;
  for (const Choice& choice : choices_) {
    if (seen.Covers(choice.item.dot)) replaced.Join(choice.replaces);
  }
  crdt::Entry left;
  for (const Choice& choice : choices_) {
    if (seen.Covers(choice.item.dot) && !replaced.Covers(choice.item.dot)) left.Insert(choice.item);
  }
  if (!left.present()) return fault_;
  const JsonProps props = timeline_.Await(server.buckets.Describe(kTunedBucket));
  const bool is_latest = props.at("old_vclock") == boost::json::parse(left.Latest().bytes).at("old_vclock");
  return is_latest ? fault_ : "the bucket's properties are not the latest";
}

size_t Clients::exact_keys() const { return std::ranges::count(keys_, true, &Key::is_exact); }

}  // namespace cellar::test
