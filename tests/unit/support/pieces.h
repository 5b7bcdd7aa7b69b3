#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/read.h"
#include "model/write.h"

namespace cellar {

inline std::ostream& operator<<(std::ostream& out, const Cell& cell) {
  return out << Quoted(cell.column) << '@' << cell.timestamp << '=' << Quoted(cell.value.substr(0, 24)) << " ("
             << cell.value.size() << " bytes)";
}

namespace test {

// A row or part of one, as a sink received it. A missing row has an empty key.
struct Piece {
  std::string row{};
  std::vector<Cell> cells{};
  bool more = false;

  bool operator==(const Piece&) const = default;
};

struct PieceSink final : RowSink {
  void BeginRow(std::string_view key) override { pieces.push_back({std::string(key)}); }
  void AddCell(const CellView& cell) override {
    pieces.back().cells.push_back(
        {{std::string(cell.family), std::string(cell.qualifier)}, cell.timestamp, std::string(cell.value)});
  }
  void EndRow(bool more) override { pieces.back().more = more; }
  void MissingRow() override { pieces.emplace_back(); }

  std::vector<Piece> pieces;
};

}  // namespace test
}  // namespace cellar
