#pragma once

#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "engine/embedded/embedded_engine.h"
#include "service/keys/data_types.h"
#include "service/keys/indexes.h"
#include "service/keys/objects.h"
#include "support/lone_site.h"

namespace cellar::test {

// An embedded engine with the services on it, from one start to the next.
struct Node {
  // Creates the lanes' tables if need be.
  Node(const embedded::Options& options, ThreadPool& pool);

  embedded::EmbeddedEngine engine;
  Budget budget{64 * kMiB};
  LoneSite site;
  KeyStore keys{engine, site};
  KeyStats stats;
  Sweeper sweeper{keys};
  DataTypes types;
  IndexEntries entries{keys, std::chrono::seconds(0)};
  Indexes indexes{keys, entries};
  Objects objects{keys, sweeper, entries, stats};
};

// Something that a single writer changes step by step, so that all its right states are known: a row, a key or a table.
// Calls block. They throw Error if the store refuses, and std::logic_error if it is wrong.
struct Lane {
  using State = std::map<std::string, std::string>;
  using Random = std::mt19937_64;

  struct Step {
    State after{};
    std::function<void(Node&)> send{};
    bool is_synced = true;
    // It may then be sent again at any time, and must answer as at first.
    bool has_token = false;
  };

  std::string name;
  // A lane starts empty, with step 1.
  std::function<Step(int64_t number, State before, Random& random)> next{};
  std::function<State(Node&, Random&)> read{};
  // If not, it cannot be read while it is written.
  bool is_read_atomically = true;
  // Whether a condition finds it in this state, if it takes conditions.
  std::function<bool(Node&, const State&)> test{};
  // Checks what has to agree with the state, while nothing is written.
  std::function<void(Node&, const State&)> cross_check{};
};

// Between them they make every kind of write.
std::vector<Lane> AllLanes();

}  // namespace cellar::test
