#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/engine.h"

namespace cellar {

// Reads, in order of name, the rows `shard prefix name` of a table that is spread over shards. Between pages it holds
// no scanner, only its place.
class ShardScan {
 public:
  struct Rows {
    TableName table;
    std::string prefix;
    KeyRange names{};
    // Without one, they are in any.
    std::optional<int> shard{};
    ColumnSet columns{};
    // What to keep of a cell. A row of which nothing is kept is left out.
    std::optional<Cell> (*keep)(const CellView&) = nullptr;
  };
  struct Row {
    std::string name;
    char shard;
    // Of a very wide row, only the first.
    std::vector<Cell> cells{};
  };

  ShardScan(Engine& engine, Rows rows);

  // Reads at most this many rows of each shard.
  Task<std::vector<Row>> NextPage(int64_t rows_max);
  // The next page starts at this name.
  void MoveTo(std::string name);

  [[nodiscard]] bool done() const { return done_; }
  [[nodiscard]] const std::string& place() const { return rows_.names.low; }
  [[nodiscard]] const std::string& prefix() const { return rows_.prefix; }
  // For a page, and its reader's copies.
  [[nodiscard]] size_t memory_bytes() const;

 private:
  [[nodiscard]] Scan ScanOf(char shard, int64_t rows_max) const;

  Engine& engine_;
  Rows rows_;
  // The one that ended the last page comes first, as it is likely to spare the others work again.
  std::string shards_;
  bool done_;
};

}  // namespace cellar
