#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/embedded/keys.h"
#include "model/schema.h"

namespace cellar::embedded {

struct Family {
  std::string name;
  FamilyId id = 0;
  Retention retention;

  bool operator==(const Family&) const = default;
};

// A table as the store knows it. Shared as a constant: a change makes a new one.
struct Table {
  explicit Table(const TableName& name) : schema{name} {}

  // Families that stay keep their ids, and so their cells.
  void SetSchema(TableSchema normalized);

  // Throws kFamilyNotFound.
  [[nodiscard]] const Family& FamilyNamed(std::string_view name) const;
  // What keeps a family's cells in either of the table's spaces. Empty if the family has been dropped.
  [[nodiscard]] std::optional<Retention> RetentionIn(SpaceId space, FamilyId id) const;

  TableSchema schema;
  bool enabled = true;
  SpaceId cell_space = 0;
  SpaceId marker_space = 0;
  FamilyId next_family_id = 1;
  std::vector<std::string> split_keys;
  Timestamp created_at = 0;

  // From the schema, in the form that each call needs.
  std::vector<Family> families;
  bool read_only = false;
  Durability durability = Durability::kSync;
};

}  // namespace cellar::embedded
