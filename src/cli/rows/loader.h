#pragma once

#include <cellar/client.h>

#include <future>

#include "cli/exit.h"

namespace cellar::rows {

// The import stopped here. The lines before it are stored.
struct LineFailure : CommandFailure {
  LineFailure(uint64_t line, Exit exit, const std::string& reason) : CommandFailure(exit, reason), line(line) {}

  uint64_t line;
};

// Writes rows in order, one batch while the next is being gathered. Add and Flush throw LineFailure.
class Loader {
 public:
  // Cells that were written and cannot be read, as their timestamps are too old.
  struct Hidden {
    uint64_t cells = 0;
    uint64_t first_line = 0;
  };

  // If it `reads_back`, it counts the hidden cells.
  Loader(Table table, bool reads_back) : table_(std::move(table)), reads_back_(reads_back) {}

  void Add(RowValues row, uint64_t line);
  // Returns once all is stored.
  Hidden Flush();

 private:
  struct Batch {
    std::vector<RowValues> rows;
    std::vector<uint64_t> lines;
    size_t bytes = 0;
  };

  void AddWhole(RowValues row, uint64_t line, size_t bytes);
  void Send();
  // These run on another thread.
  void Write(const Batch& batch) const;
  void CountHidden(const Batch& batch);

  Table table_;
  bool reads_back_;
  Batch gathered_;
  Hidden hidden_;
  // Last, as its destructor waits for work that uses the rest.
  std::future<void> sending_;
};

}  // namespace cellar::rows
