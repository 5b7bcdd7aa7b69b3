#include "crdt/operation.h"

#include "base/error.h"

namespace cellar::crdt {
namespace {

// What a field's segment adds to its name.
constexpr size_t kSegmentBytes = 4;

void AddFootprint(const Operation& operation, size_t path_bytes, Footprint& footprint) {
  const auto add = [&](size_t bytes) {
    footprint.bytes += path_bytes + bytes;
    ++footprint.entries;
  };
  add(operation.value.size());
  // A HyperLogLog has a few entries whatever it is given.
  if (operation.kind == Kind::kHyperLogLog) return;
  for (const MemberChange& change : operation.members) add(change.member.size());
  for (const Field& field : operation.removes) add(field.name.size());
  for (const Operation& update : operation.updates) {
    AddFootprint(update, path_bytes + update.name.size() + kSegmentBytes, footprint);
  }
}

}  // namespace

void ValidateMapDepth(size_t depth) {
  if (depth > kMapDepthMax) throw Error(Code::kTooLarge, "maps may be nested at most {} deep", kMapDepthMax);
}

Footprint FootprintOf(const Operation& operation) {
  Footprint footprint;
  AddFootprint(operation, 0, footprint);
  return footprint;
}

}  // namespace cellar::crdt
