#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/engine.h"

namespace cellar::copy {

struct Tally {
  int64_t rows = 0;
  int64_t cells = 0;
  size_t bytes = 0;

  Tally& operator+=(const Tally& other);
};

// Some rows in order, each as the puts that make it. The first and the last may be parts of rows.
struct Batch {
  std::vector<RowWrite> rows;
  // The next batch has more of the last row.
  bool is_cut = false;
  // A row counts in the batch where it ends.
  Tally tally;
};

// Reads every version of a table's cells, a few megabytes at a time.
class Batches {
 public:
  Batches(Engine& engine, const TableName& table, std::string first_row = {})
      : engine_(engine), table_(table), first_row_(std::move(first_row)) {}

  // It has no rows at the end.
  Task<> Read(Batch& batch);

 private:
  Engine& engine_;
  const TableName& table_;
  std::string first_row_;
  std::unique_ptr<Scanner> scanner_;
};

// Throws the first failure, which names its row.
Task<> WriteRows(Engine& engine, const TableName& table, std::span<const RowWrite> rows);

Task<bool> IsEmpty(Engine& engine, const TableName& table);

}  // namespace cellar::copy
