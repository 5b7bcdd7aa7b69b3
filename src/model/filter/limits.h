#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "model/filter/filter.h"

namespace cellar {

// As a client writes it. It is parsed on a network thread.
constexpr size_t kFilterBytesMax = kMiB;
// Each can be asked about every cell.
constexpr size_t kFilterPartsMax = 10000;
// Parsing and evaluating recurse, both in a filter and in a regular expression.
constexpr int kFilterDepthMax = 100;

// For one compiled pattern, with the states that matching caches.
constexpr size_t kPatternBytesMax = 256 * kKiB;
constexpr size_t kPatternsMax = 64;
// For all the patterns of one filter, and of one call. A network thread compiles about 1,500 units in a millisecond.
constexpr size_t kExpandedSizeMax = 32768;
constexpr size_t kCallExpandedSizeMax = 3 * kExpandedSizeMax;
// The tests of one key, qualifier or value, by Comparison::CostPerByte(). They cannot be interrupted. It lets a short
// pattern search the largest value.
constexpr size_t kTestCostMax = 170'000'000;
// The timestamps that a DependentColumnFilter remembers in one row.
constexpr size_t kDependentVersionsMax = 32768;
// By EstimatedBytes(), for one filter and for all those of one call.
constexpr size_t kFilterMemoryBytesMax = 64 * kMiB;

// Holds one filter to the limits while it is parsed. Everything here throws kTooLarge.
class FilterLimits {
 public:
  explicit FilterLimits(std::string_view source);

  // `depth` is 0 at the root.
  static void CheckDepth(int depth);
  static void CheckExpandedSize(size_t size);
  static void CheckTestCost(size_t cost) {
    if (cost > kTestCostMax) RefuseTestCost(cost);
  }
  void CountPart();
  // These also throw kInvalidArgument. Patterns are compiled only at the end, once their total size is known.
  Comparison Counted(Comparison comparison);
  std::shared_ptr<const Filter> Finish(Filter root);

 private:
  [[noreturn]] static void RefuseTestCost(size_t cost);

  size_t parts_ = 0;
  std::vector<std::shared_ptr<Pattern>> patterns_;
  size_t expanded_size_ = 0;
};

}  // namespace cellar
