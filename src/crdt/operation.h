#pragma once

#include <string>
#include <vector>

#include "crdt/kind.h"

namespace cellar::crdt {

// Maps inside maps, counting the outermost. Parsers check it as they descend.
constexpr size_t kMapDepthMax = 32;
// Throws kTooLarge.
void ValidateMapDepth(size_t depth);

struct MemberChange {
  std::string member;
  bool removes = false;
};

struct Field {
  std::string name;
  Kind kind = Kind::kCounter;
};

// What a client asks of a value or a field. Only the members for its kind are looked at.
struct Operation {
  Kind kind = Kind::kCounter;
  // Of the field, when this is one of a map's updates.
  std::string name{};

  // A counter.
  Total amount = 0;
  // A set, grow-only set or HyperLogLog. They apply in order.
  std::vector<MemberChange> members{};
  // A register.
  std::string value{};
  // For a register in a map: if the update has a context, all of it depends on the register being unchanged since. At
  // the top level, registers and flags are always conditional.
  bool conditional = false;
  // A flag.
  bool enable = false;
  // A map. The removes come first.
  std::vector<Field> removes{};
  std::vector<Operation> updates{};
};

// What an operation will name once each member and field has its whole path, for limits and memory budgets.
struct Footprint {
  size_t bytes = 0;
  size_t entries = 0;
};
Footprint FootprintOf(const Operation& operation);

}  // namespace cellar::crdt
