#pragma once

#include <absl/container/inlined_vector.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "crdt/state.h"
#include "model/write.h"

// What a key's row says is still to be sent to other sites. It is written atomically with each change, so no crash can
// come between the two. This is stored: never change it.
//
//   outbox := start:u64 first:u64 last:u64 bytes:u64 (neighbour:u64 position:u64)*
//   record := source:u64 is_whole:u8 stored.Delta           its qualifier is position:u64
namespace cellar {

// One change of a key, as other sites are to hear of it.
struct FeedRecord {
  static FeedRecord Decode(std::string_view qualifier, std::string_view value);

  uint64_t position = 0;
  // The site that it came from, or zero.
  uint64_t source = 0;
  // The delta then has only its clock, and the key has to be sent as a whole.
  bool is_whole = false;
  crdt::Delta delta{};
};

// Numbers a key's changes, and knows how far each neighbour has come. A key that all of them have has no outbox.
class Outbox {
 public:
  using Neighbours = std::span<const uint64_t>;

  static Outbox Decode(std::string_view value);

  [[nodiscard]] bool exists() const { return last_ != 0; }
  [[nodiscard]] uint64_t last() const { return last_; }
  [[nodiscard]] uint64_t PositionOf(uint64_t neighbour) const;
  [[nodiscard]] bool IsOwedTo(uint64_t neighbour) const { return PositionOf(neighbour) < last_; }
  // Whether there is a record of each change that the neighbour lacks.
  [[nodiscard]] bool HasRecordsFor(uint64_t neighbour) const { return PositionOf(neighbour) >= first_; }

  // These two add what must be stored to `changes`.
  void Append(const FeedRecord& record, const crdt::Head& head, Neighbours neighbours, uint64_t random,
              std::vector<Change>& changes);
  // Also drops what no neighbour needs any more. A position that is not this outbox's counts for nothing. False
  // if that is too much for one write, and it must be called again.
  bool Acknowledge(uint64_t neighbour, uint64_t position, Neighbours neighbours, std::vector<Change>& changes);

 private:
  struct Progress {
    uint64_t neighbour;
    uint64_t position;
  };

  void Advance(uint64_t neighbour, uint64_t position);
  void DropOldest(std::vector<Change>& changes);
  [[nodiscard]] Change Stored() const;

  // Random, so that a late acknowledgement cannot be taken for one of a later outbox.
  uint64_t start_ = 0;
  // There are records of the changes after `first_`, up to `last_`.
  uint64_t first_ = 0;
  uint64_t last_ = 0;
  // Of the records, roughly.
  uint64_t bytes_ = 0;
  // A neighbour that is not listed is at the start.
  absl::InlinedVector<Progress, 2> progress_;
};

}  // namespace cellar
