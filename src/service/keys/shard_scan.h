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
  struct Shard {
    char number;
    // It has no unread row before this name, or with none no unread row at all. So a page passes over the shards that
    // have nothing for it, and no stretch of deleted rows is searched twice.
    std::optional<std::string> next{std::in_place};
  };

  void ForgetShards();
  [[nodiscard]] Scan ScanOf(const Shard& shard, int64_t rows_max) const;
  // Takes the rows after `last` out of the page, to be read again.
  void EndPage(std::vector<Row>& page, const std::string& last);

  Engine& engine_;
  Rows rows_;
  // In order of `next`.
  std::vector<Shard> shards_;
  bool done_;
};

}  // namespace cellar
