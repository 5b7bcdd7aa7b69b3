#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "crdt/state.h"
#include "model/cell.h"
#include "service/keys/outbox.h"

namespace cellar {

// Some or all of the cells of a key's row. The names of the families are stored: never change them.
struct KeyRow {
  // Repeats the root's removals while there are any, for reads that reach the head last.
  static constexpr std::string_view kRemovalsFamily = "d";
  // A cell for each entry but the root, named by its path.
  static constexpr std::string_view kEntryFamily = "e";
  // The outbox's records.
  static constexpr std::string_view kFeedFamily = "f";
  // A tag for each entry that has leftovers, and for the root of a key that is deleted or ahead of its clock. It is a
  // new random number whenever those change.
  static constexpr std::string_view kGarbageFamily = "g";
  static constexpr std::string_view kHeadFamily = "h";
  static constexpr std::string_view kOutboxFamily = "o";
  // Of a family's only cell, or the root's. It sorts after every path and position, so a read from one of those on
  // includes the head.
  static constexpr std::string_view kHeadQualifier = "~";

  static Column Single(std::string_view family) { return {std::string(family), std::string(kHeadQualifier)}; }
  static Column TagColumn(std::string_view path) {
    return {std::string(kGarbageFamily), std::string(path.empty() ? kHeadQualifier : path)};
  }

  // Cells must come in order.
  void Load(const CellView& cell);

  bool has_head = false;
  crdt::State state;
  Outbox outbox;
  std::vector<FeedRecord> feed;
  // By path.
  std::map<std::string, uint64_t, std::less<>> tags;
};

}  // namespace cellar
