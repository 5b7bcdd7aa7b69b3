#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "model/cell.h"

namespace cellar::embedded {

// Numbers a family within its table. Never reused, so a dropped family's cells cannot come back.
using FamilyId = uint32_t;

// A place in a row. Cells sort by family id, then qualifier, then newest first.
struct Position {
  FamilyId family = 0;
  std::string_view qualifier;
  Timestamp timestamp = kEndOfTime;

  static Position ColumnStart(FamilyId family, std::string_view qualifier) { return {family, qualifier, kEndOfTime}; }
  static Position ColumnEnd(FamilyId family, std::string_view qualifier) { return {family, qualifier, -1}; }
  static Position FamilyStart(FamilyId family) { return ColumnStart(family, {}); }
  static Position RowStart() { return FamilyStart(0); }
  static Position RowEnd() { return FamilyStart(std::numeric_limits<FamilyId>::max()); }

  [[nodiscard]] bool SameColumn(const Position& other) const {
    return family == other.family && qualifier == other.qualifier;
  }

  bool operator==(const Position&) const = default;
  std::strong_ordering operator<=>(const Position& other) const {
    if (family != other.family) return family <=> other.family;
    if (const int order = qualifier.compare(other.qualifier); order != 0) return order <=> 0;
    return other.timestamp <=> timestamp;
  }
};

class OwnedPosition {
 public:
  OwnedPosition() = default;
  explicit OwnedPosition(const Position& position)
      : family_(position.family), qualifier_(position.qualifier), timestamp_(position.timestamp) {}

  [[nodiscard]] Position view() const { return {family_, qualifier_, timestamp_}; }

 private:
  FamilyId family_ = 0;
  std::string qualifier_;
  Timestamp timestamp_ = kEndOfTime;
};

constexpr int64_t kNoTtl = kEndOfTime;

// One version. Its bytes belong to the page or request that it came from.
struct StoredCell : Position {
  std::string_view value{};
  int64_t ttl_ms = kNoTtl;
  // The timestamp of the delete that covers it, in a family that keeps deleted cells.
  Timestamp deleted_at = kEndOfTime;
  // The server chose the timestamp, so later writes that name none must win over it whatever the clock says.
  bool server_stamped = false;

  [[nodiscard]] bool is_deleted() const { return deleted_at != kEndOfTime; }
};

}  // namespace cellar::embedded
