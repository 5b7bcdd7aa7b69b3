#pragma once

#include <string>
#include <vector>

#include "engine/engine.h"

namespace cellar::copy {

// With neither, everything.
struct Choice {
  std::vector<TableName> tables;
  // All of Cellar's own tables, which only make sense together.
  bool data_types = false;
};

// What a copy takes from its source.
struct Plan {
  struct Table {
    TableSchema schema;
    std::vector<std::string> split_keys;
  };

  // Throws if a table is missing or disabled, or the source is itself an unfinished copy.
  static Task<Plan> Of(Engine& source, const Choice& choice);

  // Throws kRefused unless each table is missing there, or empty and keeps the same cells.
  Task<> RequireRoomIn(Engine& destination) const;
  // Creates what is missing. Its tables take writes until Seal().
  Task<> Prepare(Engine& destination) const;
  Task<> Seal(Engine& destination) const;

  std::string source_id;
  std::vector<NamespaceSchema> namespaces{};
  std::vector<Table> tables{};
};

}  // namespace cellar::copy
