#pragma once

#include <random>

#include "model/filter/filter.h"
#include "support/pieces.h"

namespace cellar::test {

// What a scan through the filter returns by the rules of docs/filters.md, worked out a whole row at a time. `rows` has
// each row's candidates, in the scan's order.
std::vector<Piece> FilterWholeRows(const std::vector<Piece>& rows, const Filter& filter, bool reversed,
                                   int64_t max_versions);

// Random rows and filters, drawn from few enough bytes that they keep meeting.
class FilterWorkload {
 public:
  explicit FilterWorkload(uint64_t seed) : random_(seed) {}

  int Below(int bound) { return static_cast<int>(random_() % bound); }
  bool OneIn(int times) { return Below(times) == 0; }
  std::string SomeKey();
  std::string SomeFamily() { return {static_cast<char>('f' + Below(3))}; }

  // In order. Values are padded by up to `padding_bytes`.
  std::vector<Piece> SomeRows(int rows, int cells_max, int padding_bytes);
  // With `row_local`, what it keeps of a row depends on that row alone.
  Filter SomeFilter(bool row_local, int depth = 3);

 private:
  Filter SomeSimpleFilter(bool row_local);
  Comparison SomeTest(std::string operand);
  filters::Interval SomeInterval() { return {SomeKey(), OneIn(2), SomeKey(), OneIn(2)}; }
  Column SomeColumn() { return {SomeFamily(), SomeKey().substr(0, 1)}; }

  std::mt19937_64 random_;
};

}  // namespace cellar::test
