#include "model/filter/limits.h"

#include "base/error.h"

namespace cellar {

FilterLimits::FilterLimits(std::string_view source) {
  if (source.size() > kFilterBytesMax) {
    throw Error(Code::kTooLarge, "the filter is {} bytes, over the limit of {}", source.size(), kFilterBytesMax);
  }
}

void FilterLimits::CheckDepth(int depth) {
  if (depth > kFilterDepthMax) throw Error(Code::kTooLarge, "the filter nests more than {} deep", kFilterDepthMax);
}

void FilterLimits::CountPart() {
  if (++parts_ > kFilterPartsMax) throw Error(Code::kTooLarge, "the filter has more than {} parts", kFilterPartsMax);
}

Comparison FilterLimits::Compiled(Comparison comparison) {
  comparison.Compile();
  if (comparison.pattern && ++patterns_ > kPatternsMax) {
    throw Error(Code::kTooLarge, "the filter has more than {} regular expressions; join some with |", kPatternsMax);
  }
  return comparison;
}

std::shared_ptr<const Filter> FilterLimits::Finish(Filter root) {
  if (const size_t bytes = EstimatedBytes(root); bytes > kFilterMemoryBytesMax) {
    throw Error(Code::kTooLarge, "the filter could take {} bytes of memory, over the limit of {}", bytes,
                kFilterMemoryBytesMax);
  }
  return std::make_shared<const Filter>(std::move(root));
}

}  // namespace cellar
