#pragma once

#include <deque>
#include <set>
#include <string>
#include <vector>

#include "support/history.h"
#include "support/simulated_sites.h"

namespace cellar::test {

// Random writes to a few keys of a cluster, and the model of each. A write enters the model when the store takes it,
// whatever its client is told, and a site knows the writes whose dots its clock has covered.
class Clients {
 public:
  Clients(Timeline& timeline, Cluster& cluster);
  Clients(const Clients&) = delete;
  Clients& operator=(const Clients&) = delete;
  ~Clients() { cluster_.End(); }

  // What a site may do without leaving the outcome open.
  enum class Role : uint8_t {
    // It has no peers, so its removals leave no trace.
    kAlone,
    // The others may have collected vetoes without waiting for it, so it adds only members that nobody vetoes.
    kNewcomer,
    // Also, its clocks cover writes that it has dropped without hearing of their removal.
    kFork,
    kFounder,
  };
  // Starts one.
  void Write(Server& server, Role role);
  void DeleteSome(Server& server);
  // A disk is lost, or put back. Contexts may name dots that their site no longer has, and copies may never end.
  void NoteLoss(Disk& lost);

  // What is wrong with the site's keys, or empty. The writes that count are those that the survivors have seen.
  std::string Check(Server& server, const std::vector<Place*>& survivors);

  // The rest can only be compared between sites.
  [[nodiscard]] size_t exact_keys() const;
  [[nodiscard]] size_t all_keys() const { return keys_.size(); }

 private:
  struct Context {
    const Place* place;
    bool is_of_founder;
    crdt::Clock clock;
  };
  struct Key {
    KeyName name;
    // An object has none. Its model is a map with one set, of the siblings' names.
    std::optional<crdt::Kind> kind;
    History history{kind.value_or(crdt::Kind::kMap)};
    std::string row = RowOf(name);
    // The last dot of each write, and its events.
    std::vector<std::pair<crdt::Dot, History::Known>> writes{};
    std::vector<Context> contexts{};
    bool is_exact = true;
  };
  struct Request {
    Key& key;
    // Absent for a delete.
    std::optional<crdt::Operation> operation{};
    std::optional<crdt::Clock> context{};
  };

  crdt::Operation SomeOperation(crdt::Kind kind, Role role, int depth);
  void AddMembers(crdt::Operation& set, Role role);
  std::optional<crdt::Clock> SomeContext(Key& key, Place& place, Role role);
  Task<> Send(Server& server, size_t number);
  Task<> ChangeProps(Server& server);
  void NoteCommit(Place& place, const MemoryEngine::Commit& commit);
  static History::Known KnownBy(const Key& key, const crdt::Clock& clock);
  static std::string Expected(const Key& key, const crdt::Clock& seen);
  Task<std::string> Read(Server& server, const Key& key);

  Timeline& timeline_;
  Cluster& cluster_;
  std::deque<Key> keys_;
  std::deque<Request> requests_;
  size_t member_count_;
  size_t delete_odds_;
  size_t serials_ = 0;
  bool has_losses_ = false;
  // Of one bucket, each with its dot.
  struct Choice {
    crdt::Item item;
    crdt::Clock replaces;
  };
  std::string props_row_;
  std::vector<Choice> choices_;
  std::string fault_;
};

}  // namespace cellar::test
