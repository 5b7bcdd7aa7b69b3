#pragma once

#include <absl/base/dynamic_annotations.h>

namespace cellar {

// Makes a call whose reads and writes ThreadSanitizer would misjudge, and so must not see. Other builds only call it.
template <typename Call>
auto WithoutRaceCheck(Call call) {
  ABSL_ANNOTATE_IGNORE_READS_AND_WRITES_BEGIN();
  auto result = call();
  ABSL_ANNOTATE_IGNORE_READS_AND_WRITES_END();
  return result;
}

}  // namespace cellar
