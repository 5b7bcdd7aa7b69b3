#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/budget.h"
#include "service/keys/buckets.h"
#include "service/keys/data_types.h"
#include "service/keys/indexes.h"
#include "service/keys/objects.h"
#include "service/sites/book.h"
#include "service/sites/site.h"
#include "support/memory_engine.h"

namespace cellar::test {

struct Disk {
  MemoryStore::Table& keys() { return store.table(TableName::Internal("keys")); }
  sites::pb::Book book();

  MemoryStore store;
  // For each row, every clock that it has had, joined, less what it dropped of other sites' writes while rejoining.
  std::map<std::string, crdt::Clock> seen;
  std::set<crdt::Actor> own_actors;
};

sites::pb::Book BookIn(const std::string& cell);
// The head and the entries.
crdt::State StateOf(const MemoryStore::Row& row);

class Server;

// Where a site runs. Its number is its address.
struct Place {
  [[nodiscard]] uint64_t WallMicros(Time time) const;

  size_t number = 0;
  sites::Settings settings;
  Duration clock_error{};
  std::vector<size_t> dialled{};
  Disk disk{};
  // One, or two that share the disk. Null while down.
  std::vector<Server*> servers{};
};

// One run of a server: the real code, on simulated time and a memory engine.
class Server final : public sites::Runtime {
 public:
  Server(Timeline& timeline, Place& home, sites::Settings settings, ThreadPool& pool, KeyStats& stats);

  Executor& executor() override { return timeline_; }
  void At(Time time, std::function<void()> work) override { timeline_.At(time, std::move(work)); }
  Time Now() override { return timeline_.now(); }
  uint64_t WallMicros() override { return place.WallMicros(Now()); }
  uint64_t Random() override { return timeline_.Random(); }

  // A clean stop waits for the task. Its Error is dropped, as a client that gives up would.
  Detached Serve(Task<> task);
  [[nodiscard]] bool has_clients() const { return served != 0; }

  Place& place;
  MemoryEngine engine;
  sites::Site site;
  KeyStore keys{engine, site.host()};
  Sweeper sweeper{keys};
  Buckets buckets{keys};
  IndexEntries index_entries{keys, std::chrono::hours(1)};
  Indexes indexes{keys, index_entries};
  DataTypes data_types;
  Objects objects;
  Budget budget{64 * kMiB};
  size_t served = 0;
  size_t answering = 0;

 private:
  Timeline& timeline_;
};

// Sites, and the network between them.
class Cluster {
 public:
  explicit Cluster(Timeline& timeline) : timeline_(timeline) {}
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster() { End(); }

  // Stops every server, and lets every task end.
  void End();

  // Its servers are down.
  Place& AddPlace(sites::Settings settings);
  // These three let time pass. They do nothing to a server that is already so.
  void Start(Place& place, size_t slot);
  void Stop(Place& place, size_t slot, bool crashes);
  void StartAll();
  // From now on, and after every start.
  void Dial(Place& from, const Place& to);

  void Cut(const Place& one, const Place& other, Duration duration);
  // One message in so many is lost, and as many are slow, and repeated much later. Zero also joins what was cut.
  void SetFaultOdds(size_t network, size_t stores);
  // Delivers the repeats that are still due.
  void ReleaseRepeats();

  // Why the sites have not yet come to rest, or empty: they differ, or keep something only for each other.
  std::string Unrest(const std::vector<Place*>& among);

  // Prints if `narrates` is set.
  void Tell(std::string_view text) const;

  std::deque<Place> places;
  std::function<void(Place&, const MemoryEngine::Commit&)> on_commit;
  std::function<void(Place&, const MemoryEngine::Commit&)> on_book_commit;
  bool narrates = false;
  // While set, the two below count the requests that are about keys, and their replies.
  bool is_metered = false;
  size_t key_messages = 0;
  size_t key_bytes = 0;
  // A hash of when each message was sent, and its size.
  uint64_t trace = 0;

 private:
  class Link;
  struct Repeat {
    size_t to;
    std::string request;
  };

  void Dial(Server& from, size_t to);
  Duration Latency();
  bool Loses(size_t one, size_t other);
  void Meter(std::string_view request, std::string_view reply);
  void Replay(Repeat& repeat);
  void NoteCommit(Place& place, const MemoryEngine::Commit& commit);

  Timeline& timeline_;
  // Those that have stopped too, as timers may still name them.
  std::deque<Server> servers_;
  std::map<std::pair<size_t, size_t>, Time> cut_until_;
  std::deque<Repeat> repeats_;
  size_t network_odds_ = 0;
  size_t store_odds_ = 0;
};

}  // namespace cellar::test
