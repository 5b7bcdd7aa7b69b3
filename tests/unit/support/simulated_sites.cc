#include "support/simulated_sites.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "base/thread_pool.h"
#include "crdt/codec.h"
#include "crdt/object.h"

namespace cellar::test {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

std::string TextOf(std::span<const crdt::Dot> dots) {
  std::string text;
  for (const crdt::Dot& dot : dots) text += fmt::format("{:03x}:{} ", dot.actor >> 52, dot.counter);
  return text;
}

std::string TextOf(const crdt::Entry& entry) {
  std::string text;
  for (const crdt::Item& item : entry.items) text += TextOf({&item.dot, 1});
  for (const crdt::Item& item : entry.deductions) text += "less " + TextOf({&item.dot, 1});
  if (!entry.vetoes.empty()) text += "vetoes " + TextOf(entry.vetoes);
  if (!entry.removed.empty()) text += "removed " + TextOf(entry.removed.dots());
  if (!entry.sweeping.empty()) text += "sweeping " + TextOf(entry.sweeping.dots());
  return text;
}

std::string TextOf(const Change& change) {
  const auto& [family, qualifier] = change.column;
  if (change.kind == ChangeKind::kDeleteRow) return "erased";
  std::string name = family + (family == KeyRow::kFeedFamily || qualifier == "~" ? "" : Quoted(qualifier));
  if (change.is_delete()) return "-" + name;
  if (family == KeyRow::kEntryFamily) return fmt::format("{}({})", name, TextOf(crdt::DecodeEntry(change.value)));
  if (family != KeyRow::kHeadFamily) return name;
  const crdt::State state = crdt::DecodeHead(change.value);
  const std::string ahead = state.head.ahead.empty() ? "" : "ahead " + TextOf(state.head.ahead.dots());
  return fmt::format("clock({}{}) root({})", TextOf(state.head.clock.dots()), ahead, TextOf(state.root()));
}

std::string TextOf(const Place& place, const sites::pb::Book& book) {
  std::string text = fmt::format("s{} is at tick {} of epoch {}", place.number, book.history().tick(), book.epoch());
  for (const sites::pb::Member& member : book.members()) {
    text += fmt::format(", {} {} at {}", member.neighbourhood() != 0 ? "neighbour" : "site", member.name(),
                        member.report().at().tick());
  }
  return text;
}

void NoteHead(Disk& disk, const std::string& row, const crdt::Head& head) {
  crdt::Clock& seen = disk.seen[row];
  seen.Join(head.clock);
  disk.own_actors.insert(head.actor);
  for (const crdt::Dot& dot : head.ahead.dots()) {
    const bool is_dropped = head.clock.CounterOf(dot.actor) == 0 && seen.CounterOf(dot.actor) != 0;
    if (is_dropped && !disk.own_actors.contains(dot.actor) && disk.book().has_rejoining()) seen.LimitTo({dot.actor, 0});
  }
}

// What the row keeps only for other sites, or empty.
std::string LeftoverIn(const MemoryStore::Row& row) {
  for (const auto& [column, value] : row) {
    if (column.family != KeyRow::kHeadFamily && column.family != KeyRow::kEntryFamily) return "family " + column.family;
  }
  const crdt::State state = StateOf(row);
  if (!HoldsValue(state.root())) return "a deleted key's row";
  const auto has_leftovers = [](const auto& each) { return !each.second.Leftovers().empty(); };
  return std::ranges::any_of(state.entries, has_leftovers) ? "removal metadata" : "";
}

}  // namespace

sites::pb::Book BookIn(const std::string& cell) {
  sites::pb::Book book;
  book.ParseFromString(cell.substr(sizeof(uint64_t)));
  return book;
}

sites::pb::Book Disk::book() {
  const MemoryStore::Table& rows = store.table(TableName::Internal("site"));
  return rows.empty() ? sites::pb::Book() : BookIn(rows.begin()->second.begin()->second);
}

crdt::State StateOf(const MemoryStore::Row& row) {
  KeyRow key;
  for (const auto& [column, value] : row) {
    if (column.family != KeyRow::kFeedFamily) key.Load({column.family, column.qualifier, 0, value});
  }
  return std::move(key.state);
}

uint64_t Place::WallMicros(Time time) const {
  return (time.time_since_epoch() + std::chrono::years(50) + clock_error) / std::chrono::microseconds(1);
}

Server::Server(Timeline& timeline, Place& home, sites::Settings settings, ThreadPool& pool, KeyStats& stats)
    : place(home),
      engine(timeline, home.disk.store),
      site(engine, *this, std::move(settings)),
      data_types(keys, sweeper, stats, pool),
      objects(keys, sweeper, index_entries, stats),
      timeline_(timeline) {}

Detached Server::Serve(Task<> task) {
  ++served;
  try {
    co_await task;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  }
  --served;
}

class Cluster::Link final : public sites::Link {
 public:
  Link(Cluster& cluster, Server& from, size_t to) : cluster_(cluster), from_(from), to_(to) {}

  Task<std::string> Call(std::string request) override {
    const auto call = std::make_shared<Pending>();
    if (!is_closed_) {
      std::erase_if(calls_, [](const auto& each) { return !each->task; });
      calls_.push_back(call);
      Send(cluster_, from_, to_, slot_, call, std::move(request));
      Pending& pending = *call;
      co_await pending;
    }
    if (call->reply) co_return std::move(*call->reply);
    // As a load balancer would.
    slot_ = cluster_.timeline_.Random();
    throw Error(Code::kUnavailable, "no reply");
  }

  void Close() override {
    is_closed_ = true;
    for (const std::shared_ptr<Pending>& call : calls_) call->End();
  }
  [[nodiscard]] bool is_closed() const override { return is_closed_; }
  [[nodiscard]] std::string address() const override { return std::to_string(to_); }

 private:
  struct Pending : std::suspend_always {
    void await_suspend(std::coroutine_handle<> caller) { task = caller; }
    void End() {
      if (task) Continuation(std::exchange(task, {})).Resume();
    }

    std::coroutine_handle<> task;
    std::optional<std::string> reply;
  };

  static Detached Send(Cluster& cluster, Server& from, size_t to, uint64_t slot, std::shared_ptr<Pending> call,
                       std::string request) {
    Timeline& timeline = cluster.timeline_;
    cluster.trace = (cluster.trace * 1'000'003) ^ (timeline.now().time_since_epoch().count() + request.size());
    const bool is_sent = !from.engine.is_dead && !cluster.Loses(from.place.number, to);
    if (is_sent && timeline.OneIn(cluster.network_odds_ / 2)) {
      Repeat& repeat = cluster.repeats_.emplace_back(Repeat{to, request});
      const Duration delay = timeline.UpTo(seconds(timeline.OneOf({1, 10, 60})));
      timeline.At(timeline.now() + delay, [&cluster, &repeat] { cluster.Replay(repeat); });
    }
    co_await timeline.Sleep(cluster.Latency());
    const std::vector<Server*>& servers = cluster.places[to].servers;
    Server* const server = servers[slot % servers.size()];
    std::optional<std::string> reply;
    if (is_sent && server) {
      ++server->answering;
      try {
        reply = co_await server->site.Answer(request);
        cluster.Meter(request, *reply);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the server is stopping.
      }
      --server->answering;
      if (server->engine.is_dead || cluster.Loses(from.place.number, to)) reply.reset();
    }
    const Duration wait = reply ? cluster.Latency() : timeline.UpTo(milliseconds(1500));
    co_await timeline.Sleep(wait);
    if (call->task) call->reply = std::move(reply);
    call->End();
  }

  Cluster& cluster_;
  Server& from_;
  size_t to_;
  uint64_t slot_ = cluster_.timeline_.Random();
  std::vector<std::shared_ptr<Pending>> calls_;
  bool is_closed_ = false;
};

void Cluster::End() {
  for (Place& place : places) {
    for (size_t slot = 0; slot < place.servers.size(); ++slot) Stop(place, slot, true);
  }
  timeline_.RunToEnd();
}

Place& Cluster::AddPlace(sites::Settings settings) {
  settings.name = fmt::format("s{}", places.size());
  settings.place = settings.name;
  Place& place = places.emplace_back(Place{places.size(), std::move(settings)});
  place.servers.resize(place.settings.is_shared ? 2 : 1);
  return place;
}

void Cluster::Start(Place& place, size_t slot) {
  if (place.servers[slot]) return;
  // No update is large enough to use the pool.
  static ThreadPool pool(1, "unused");
  static KeyStats stats;
  spdlog::set_level(narrates ? spdlog::level::info : spdlog::level::off);
  Tell(fmt::format("s{} starts server {}", place.number, slot));
  sites::Settings settings = place.settings;
  settings.dials = !place.dialled.empty();
  Server& server = servers_.emplace_back(timeline_, place, std::move(settings), pool, stats);
  server.engine.on_commit = std::bind_front(&Cluster::NoteCommit, this, std::ref(place));
  timeline_.Await(server.site.Start(server.keys, server.sweeper, server.buckets, server.index_entries));
  server.engine.fault_odds = store_odds_;
  place.servers[slot] = &server;
  for (const size_t to : place.dialled) Dial(server, to);
}

void Cluster::StartAll() {
  for (Place& place : places) {
    for (size_t slot = 0; slot < place.servers.size(); ++slot) Start(place, slot);
  }
}

void Cluster::Stop(Place& place, size_t slot, bool crashes) {
  Server* const server = std::exchange(place.servers[slot], nullptr);
  if (!server) return;
  Tell(fmt::format("s{} {} server {}", place.number, crashes ? "loses" : "stops", slot));
  server->engine.is_dead = crashes;
  if (!crashes) {
    server->site.HangUp();
    timeline_.RunUntil([server] { return server->served + server->answering == 0; });
  }
  timeline_.Await(server->site.Stop());
  server->engine.fault_odds = 0;
  if (!crashes) {
    timeline_.Await(server->site.RecordCleanStop());
    place.disk.store.Sync();
  } else if (!place.settings.is_shared) {
    place.disk.store.LoseLatestUnsynced(timeline_);
  }
  server->engine.is_dead = true;
}

void Cluster::Dial(Server& from, size_t to) {
  from.site.Dial([this, &from, to] { return std::make_shared<Link>(*this, from, to); });
}

void Cluster::Dial(Place& from, const Place& to) {
  if (&from == &to || std::ranges::count(from.dialled, to.number) != 0) return;
  Tell(fmt::format("s{} dials s{}", from.number, to.number));
  from.dialled.push_back(to.number);
  for (Server* server : from.servers) {
    if (server) Dial(*server, to.number);
  }
}

void Cluster::Cut(const Place& one, const Place& other, Duration duration) {
  Tell(fmt::format("s{} and s{} are cut apart for {} ms", one.number, other.number, duration / milliseconds(1)));
  cut_until_[std::minmax(one.number, other.number)] = timeline_.now() + duration;
}

void Cluster::SetFaultOdds(size_t network, size_t stores) {
  network_odds_ = network;
  store_odds_ = stores;
  if (network == 0) cut_until_.clear();
  for (Server& server : servers_) server.engine.fault_odds = stores;
}

Duration Cluster::Latency() { return timeline_.UpTo(milliseconds(timeline_.OneIn(network_odds_) ? 2000 : 20)); }

bool Cluster::Loses(size_t one, size_t other) {
  const auto cut = cut_until_.find(std::minmax(one, other));
  return (cut != cut_until_.end() && timeline_.now() < cut->second) || timeline_.OneIn(network_odds_);
}

void Cluster::Replay(Repeat& repeat) {
  const std::vector<Server*>& servers = places[repeat.to].servers;
  Server* const server = servers[timeline_.Below(servers.size())];
  const auto answer = [](sites::Site& site, std::string request) -> Task<> {
    co_await site.Answer(std::move(request));
  };
  if (server && !repeat.request.empty()) server->Serve(answer(server->site, std::exchange(repeat.request, {})));
}

void Cluster::ReleaseRepeats() {
  Tell("the last repeats arrive");
  for (Repeat& repeat : repeats_) {
    sites::pb::Request request;
    request.ParseFromString(repeat.request);
    // It would take the place of a live one, and so cause traffic.
    if (request.has_poll()) repeat.request.clear();
    Replay(repeat);
  }
}

void Cluster::Meter(std::string_view request, std::string_view reply) {
  if (!is_metered) return;
  sites::pb::Request asked;
  sites::pb::Reply answered;
  asked.ParseFromString(std::string(request));
  answered.ParseFromString(std::string(reply));
  if (asked.has_poll()) {
    // The call is the other site's, and the answer is to an earlier one.
    sites::pb::Reply answer;
    answer.ParseFromString(asked.poll().answer());
    if (answer.outcomes_size() + answer.spans_size() != 0) key_bytes += asked.poll().answer().size();
    if (answered.call_id() != 0) Meter(answered.call(), {});
  } else if (asked.keys_size() + asked.spans_size() + asked.clocks_of_size() != 0) {
    ++key_messages;
    key_bytes += request.size() + reply.size();
  }
}

void Cluster::NoteCommit(Place& place, const MemoryEngine::Commit& commit) {
  if (commit.table.qualifier() == "site" && narrates) Tell(TextOf(place, BookIn(commit.changes.front().value)));
  if (commit.table.qualifier() == "site" && on_book_commit) on_book_commit(place, commit);
  if (commit.table.qualifier() != "keys") return;
  if (on_commit) on_commit(place, commit);
  std::string text;
  for (const Change& change : commit.changes) {
    if (narrates) text += " " + TextOf(change);
    if (change.column.family != KeyRow::kHeadFamily) continue;
    NoteHead(place.disk, commit.write.row, crdt::DecodeHead(change.value).head);
  }
  if (narrates) Tell(fmt::format("s{} {}{}", place.number, Quoted(commit.write.row), text));
}

std::string Cluster::Unrest(const std::vector<Place*>& among) {
  for (Place* place : among) {
    for (const auto& [key, row] : place->disk.keys()) {
      const std::string leftover = LeftoverIn(row);
      if (!leftover.empty()) return fmt::format("s{} keeps {} of {}", place->number, leftover, Quoted(key));
    }
  }
  std::map<std::string, std::pair<uint64_t, size_t>> digests;
  for (Place* place : among) {
    for (const auto& [key, row] : place->disk.keys()) {
      const uint64_t digest = crdt::DecodeHead(row.rbegin()->second).Digest();
      auto& [first, holders] = digests.try_emplace(key, digest, 0).first->second;
      if (digest == first) ++holders;
    }
  }
  for (const auto& [key, digest] : digests) {
    if (digest.second != among.size()) return "the sites differ in " + Quoted(key);
  }
  return {};
}

void Cluster::Tell(std::string_view text) const {
  if (!narrates) return;
  fmt::print("{:8.3f} {}\n", std::chrono::duration<double>(timeline_.now() - Time(std::chrono::hours(1))).count(),
             text);
}

}  // namespace cellar::test
