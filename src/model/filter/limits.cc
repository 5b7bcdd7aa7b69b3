#include "model/filter/limits.h"

#include "base/error.h"
#include "model/filter/pattern.h"

namespace cellar {

FilterLimits::FilterLimits(std::string_view source) {
  if (source.size() > kFilterBytesMax) {
    throw Error(Code::kTooLarge, "the filter is {} bytes, over the limit of {}", source.size(), kFilterBytesMax);
  }
}

void FilterLimits::CheckDepth(int depth) {
  if (depth > kFilterDepthMax) throw Error(Code::kTooLarge, "the filter nests more than {} deep", kFilterDepthMax);
}

void FilterLimits::CheckExpandedSize(size_t size) {
  if (size > kExpandedSizeMax) {
    throw Error(Code::kTooLarge,
                "the filter's regular expressions expand past the limit of {}; use fewer repeats and Unicode classes",
                kExpandedSizeMax);
  }
}

void FilterLimits::RefuseTestCost(size_t cost) {
  throw Error(Code::kTooLarge, "testing one cell would cost {}, over the limit of {}; use fewer or shorter patterns",
              cost, kTestCostMax);
}

void FilterLimits::CountPart() {
  if (++parts_ > kFilterPartsMax) throw Error(Code::kTooLarge, "the filter has more than {} parts", kFilterPartsMax);
}

Comparison FilterLimits::Counted(Comparison comparison) {
  comparison.Prepare();
  if (!comparison.pattern) return comparison;
  if (patterns_.size() == kPatternsMax) {
    throw Error(Code::kTooLarge, "the filter has more than {} regular expressions; join some with |", kPatternsMax);
  }
  CheckExpandedSize(expanded_size_ += comparison.pattern->expanded_size());
  patterns_.push_back(comparison.pattern);
  return comparison;
}

std::shared_ptr<const Filter> FilterLimits::Finish(Filter root) {
  for (const std::shared_ptr<Pattern>& pattern : patterns_) pattern->Compile();
  root.expanded_size = expanded_size_;
  if (const size_t bytes = EstimatedBytes(root); bytes > kFilterMemoryBytesMax) {
    throw Error(Code::kTooLarge, "the filter could take {} bytes of memory, over the limit of {}", bytes,
                kFilterMemoryBytesMax);
  }
  return std::make_shared<const Filter>(std::move(root));
}

}  // namespace cellar
