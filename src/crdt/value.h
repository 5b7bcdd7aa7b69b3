#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "crdt/entry.h"
#include "crdt/path.h"
#include "crdt/sketch.h"

namespace cellar::crdt {

// The bytes of an item that turns a flag on.
constexpr std::string_view kEnabled = "1";

Total CounterValue(const Entry& entry);

// Receives a value piece by piece, so that nothing need hold it. A set is its members, sorted by their bytes. A map is
// its fields, sorted by name, each with its value between BeginField() and EndField(). Any other value is one call.
class ValueSink {
 public:
  virtual ~ValueSink() = default;

  virtual void Counter(Total total) = 0;
  virtual void Register(std::string_view value) = 0;
  virtual void Flag(bool enabled) = 0;
  virtual void Estimate(uint64_t members) = 0;
  virtual void Member(std::string_view member) = 0;
  virtual void BeginField(std::string_view name, Kind kind) = 0;
  virtual void EndField(Kind kind) = 0;
};

// Works out a key's value from its entries.
class ValueReader {
 public:
  ValueReader(Kind kind, const Entry& root, ValueSink& sink);

  // Takes the entries other than the root, in the order of their paths. Throws kCorruption.
  void Add(std::string_view path, Entry entry);
  void Finish();

 private:
  // A set or map that the walk is inside.
  struct Open {
    std::string path;
    Segment segment;
    Removals removals;
    // The sink hears of a field only once it, or something in it, turns out to be present.
    bool announced = false;
  };

  void Announce();
  void Close();
  void SendScalar(Kind kind, const Entry& entry, bool is_field);
  void AddBlock(const std::string& name, const Entry& entry);
  uint64_t EstimateOfBlocks();

  Kind kind_;
  const Entry& root_;
  ValueSink& sink_;
  std::vector<Open> open_;
  std::vector<std::string> blocks_;
};

}  // namespace cellar::crdt
