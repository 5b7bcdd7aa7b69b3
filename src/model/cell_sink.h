#pragma once

#include <utility>

#include "model/read.h"

namespace cellar {

// A sink for reads of one row, which shows each cell to a function.
template <typename Function>
class CellSink final : public RowSink {
 public:
  explicit CellSink(Function take) : take_(std::move(take)) {}

  void BeginRow(std::string_view /*key*/) override {}
  void AddCell(const CellView& cell) override { take_(cell, *this); }
  void EndRow(bool more) override { has_more = more; }

  // Whether the last piece was cut short.
  bool has_more = false;

 private:
  Function take_;
};

}  // namespace cellar
