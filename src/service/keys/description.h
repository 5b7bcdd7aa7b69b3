#pragma once

#include <string>

#include "crdt/entry.h"
#include "service/keys/object.h"

namespace cellar {

// All that is stored of a sibling, apart from its value. This is stored: never change it.
//
//   description := write_id:u64 stored.Description | ""        a tombstone's is empty
struct Description {
  // Throws kCorruption.
  static Description Of(const crdt::Item& sibling);
  // Costs the same however much metadata follows.
  static uint64_t WriteIdOf(const crdt::Item& sibling);
  [[nodiscard]] std::string Encode() const;

  Metadata metadata;
  // Names the index entries of this write.
  uint64_t write_id = 0;
};

}  // namespace cellar
