#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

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
  void CountPart();
  // Also throws kInvalidArgument.
  Comparison Compiled(Comparison comparison);
  static std::shared_ptr<const Filter> Finish(Filter root);

 private:
  size_t parts_ = 0;
  size_t patterns_ = 0;
};

}  // namespace cellar
