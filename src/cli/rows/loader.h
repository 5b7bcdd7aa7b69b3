#pragma once

#include <cellar/client.h>

#include <deque>
#include <future>

#include "cli/exit.h"

namespace cellar::rows {

// The import stopped here. The lines before it are stored.
struct LineFailure : CommandFailure {
  LineFailure(uint64_t line, Exit exit, const std::string& reason) : CommandFailure(exit, reason), line(line) {}

  uint64_t line;
};

// Writes batches while the next is being gathered, and each row's changes in order. Add and Flush throw LineFailure.
class Loader {
 public:
  // Cells that were written and cannot be read, as their timestamps are too old.
  struct Hidden {
    void Add(const Hidden& later) {
      if (cells == 0) first_line = later.first_line;
      cells += later.cells;
    }

    uint64_t cells = 0;
    uint64_t first_line = 0;
  };

  // If it `reads_back`, it counts the hidden cells.
  Loader(Table table, bool reads_back) : table_(std::move(table)), reads_back_(reads_back) {}

  // A row `is_idempotent` if writing it twice leaves the same versions as writing it once.
  void Add(RowValues row, uint64_t line, bool is_idempotent);
  // Returns once all is stored.
  Hidden Flush();

 private:
  struct Batch {
    std::vector<RowValues> rows;
    std::vector<uint64_t> lines;
    size_t bytes = 0;
    bool is_idempotent = true;
  };

  struct Sending {
    std::vector<size_t> key_hashes;
    std::future<Hidden> done;
  };

  void AddWhole(RowValues row, uint64_t line, size_t bytes, bool is_idempotent);
  void Send();
  void AwaitAllBut(size_t batches);
  // These run on another thread.
  void Write(const Batch& batch) const;
  [[nodiscard]] Hidden FindHidden(const Batch& batch) const;

  Table table_;
  bool reads_back_;
  Batch gathered_;
  Hidden hidden_;
  // Last, as its destructor waits for work that uses the rest.
  std::deque<Sending> sending_;
};

}  // namespace cellar::rows
