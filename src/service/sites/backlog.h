#pragma once

#include <absl/container/node_hash_map.h>

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "crdt/clock.h"
#include "service/sites/runtime.h"

namespace cellar::sites {

// The rows that one peer may still need, each once, in the order in which they came up.
class Backlog {
 public:
  enum class Reason : uint8_t {
    kChanged,  // The change may not be stored yet.
    kHasOutbox,
    kDiffers,
  };

  // Those of an object for which the peer needs no pieces.
  struct Siblings {
    bool operator==(const Siblings&) const = default;

    crdt::Clock seen;
    std::vector<crdt::Dot> early;
  };

  struct Item {
    const std::string* row = nullptr;
    bool may_be_changing = false;
    // The peer is to be given the key's state, also if its outbox has nothing for it.
    bool differs = false;
    // It cannot use the feed.
    bool is_behind = false;
    std::optional<Siblings> theirs{};
    // Since the peer last came nearer, and how near it was.
    int probes = 0;
    uint64_t reached = 0;
    // How often its copy has had to give way to another site's.
    int collisions = 0;
  };

  // An item that is out with a sender comes up again once it is finished.
  void Add(const std::string& row, Reason reason, Time now);
  // Each must then be given to Finish() or Retry().
  std::vector<Item*> Take(size_t count);
  void Finish(const Item& item);
  void Retry(Item& item) { ready_.push_back(&item); }

  [[nodiscard]] size_t ready() const { return ready_.size(); }
  [[nodiscard]] size_t size() const { return rows_.size(); }
  [[nodiscard]] size_t bytes() const { return bytes_; }
  [[nodiscard]] std::optional<Time> oldest() const;

  // For waiting until all that has been added so far is finished.
  [[nodiscard]] uint64_t mark() const { return serials_; }
  [[nodiscard]] bool HasFinished(uint64_t mark) const { return open_.empty() || open_.begin()->first > mark; }

 private:
  struct Request {
    uint64_t serial = 0;
    bool may_be_changing = false;
    bool differs = false;
  };
  struct Slot {
    Item item;
    uint64_t serial = 0;
    // It stays set through retries, as some may go on from an earlier reading of the row.
    bool was_taken = false;
    std::optional<Request> again;
  };

  void Open(Slot& slot, const std::string& row, const Request& request);

  absl::node_hash_map<std::string, Slot> rows_;
  std::deque<Item*> ready_;
  std::map<uint64_t, Time> open_;
  uint64_t serials_ = 0;
  size_t bytes_ = 0;
};

}  // namespace cellar::sites
