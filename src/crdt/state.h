#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "crdt/entry.h"
#include "crdt/recent_removals.h"

namespace cellar::crdt {

// The site that is making a change.
struct Site {
  // Renewed when the site's data is restored or copied.
  uint64_t id = 0;
  // A random number, which becomes the actor if the site has none for the key.
  Actor spare_actor = 0;
  uint64_t now_us = 0;
  // Without peers nothing can be concurrent with a removal, so it leaves no metadata.
  bool has_peers = false;
  // It rises whenever the site cannot be sure that it remembers every dot that it has used.
  uint64_t epoch = 0;
};

// What a site holds about a key besides its entries. Only the clock is replicated.
struct Head {
  struct EarlierActor {
    Actor actor = 0;
    uint64_t epoch = 0;
  };

  Clock clock{};
  // The actor that the site with this id writes as.
  uint64_t site = 0;
  Actor actor = 0;
  // How many members of the root are stored as present, apart from those that the root is sweeping.
  uint64_t size = 0;
  RecentRemovals recent_removals{};
  // That of `actor`, and what this store wrote as before. Which of them others know shows only after a rollback.
  uint64_t epoch = 0;
  std::vector<EarlierActor> earlier_actors{};
  // How many entries are stored, and the sum of their digests. Neither counts the root or an object's pieces.
  uint64_t entry_count = 0;
  uint64_t entries_digest = 0;
  // It changes with each merge, so a merge that takes several steps can tell that no other came between.
  uint64_t last_merge = 0;
  // Covers the writes and removals that have arrived before their clock. Empty once the clock has caught up.
  Clock ahead{};
  // The members that `size` leaves out. Those that were ahead of the clock outlast the sweep, and then count again.
  uint64_t hidden = 0;
};

using Entries = std::map<std::string, Entry, std::less<>>;

// A key's head and as many of its entries as a change needs: those that it names, and their ancestors.
struct State {
  // An empty entry if there is none.
  [[nodiscard]] const Entry& At(std::string_view path) const;
  [[nodiscard]] const Entry& root() const { return At({}); }
  [[nodiscard]] bool exists() const { return root().present(); }
  // Equal at two sites that hold the same writes. It needs only the head and the root.
  [[nodiscard]] uint64_t Digest() const;
  // Covers all writes that have come here, but for those that this store made in later epochs.
  [[nodiscard]] Clock WritesUpTo(uint64_t epoch) const;
  // These two take actors out of the key as if they had never written it, and need only the head and the root. Between
  // them the actors are ahead of the clock, and their writes are to be merged away.
  void BeginDropping(const Clock& actors);
  void FinishDropping(const Clock& actors);

  Head head;
  Entries entries;
};

// What took a site's key from one clock to another: each entry that changed, as it now is. Any site that has reached
// `since` can merge it, any number of times.
struct Delta {
  [[nodiscard]] const Clock& CauseOf(const std::string& path) const;

  Clock since;
  Clock clock;
  Entries entries;
  // For entries that are no news to a site with an earlier clock than `clock`, that one.
  std::map<std::string, Clock> causes{};
};

// One change of a state, made by this site.
class Edit {
 public:
  Edit(State& state, const Site& site);

  // The entry, to be changed. Removals that reach it have been carried out.
  Entry& Touch(std::string_view path);
  // The change's dot, which is taken when first asked for.
  Dot dot();
  // Removes what `context` has seen of the entry and all inside it, or without a context all that is there. If it may
  // have entries inside, it is left `sweeping`: see FinishSweep().
  void Remove(std::string_view path, bool has_inside, const std::optional<Clock>& context);
  // Follows the stamps of the entry's items.
  [[nodiscard]] Stamp StampAfter(const Entry& entry) const;
  // Ends a sweep that began when the entry's `sweeping` was `swept`, and has touched every entry inside since.
  void FinishSweep(std::string_view path, const Clock& swept);

  // Its entries are also what must be stored; an empty one is to be deleted.
  Delta Finish();

  [[nodiscard]] State& state() { return state_; }
  [[nodiscard]] const Site& site() const { return site_; }

 private:
  [[nodiscard]] Clock Usable(const Clock& context) const;

  State& state_;
  const Site& site_;
  Clock since_;
  std::optional<Dot> dot_;
  bool has_removals_;
  // The entries touched, as they were.
  Entries before_;
};

// All of a state that holds every entry. `other_paths` are those of the receiver, which learns what is gone from them.
Delta WholeDelta(const State& state, const Entries& other_paths);

// Returns what changed here, to store and pass on. Returns nothing, and changes nothing, if the delta must wait for
// earlier ones.
std::optional<Delta> Merge(State& state, const Delta& delta, const Site& site);
// The same for some of another site's entries. The clock only advances to `reached`, so until the rest have come the
// state holds writes that its clock does not cover.
Delta MergePart(State& state, const Delta& part, const Clock& reached, const Site& site);

}  // namespace cellar::crdt
