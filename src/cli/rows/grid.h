#pragma once

#include <string>
#include <vector>

#include "cli/rows/output.h"

namespace cellar::rows {

// A table for people, in aligned columns. Its first lines decide the widths, so it can be of any length.
class Grid {
 public:
  using Line = std::vector<std::string>;

  explicit Grid(Line headings);

  // The texts are already escaped.
  void Add(Line line);
  void Finish();

 private:
  void WriteHeld();

  Output output_;
  std::vector<size_t> widths_;
  std::vector<Line> held_;
  size_t measured_bytes_ = 0;
};

}  // namespace cellar::rows
