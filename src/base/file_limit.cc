#include "base/file_limit.h"

#include <sys/resource.h>

#include <utility>

namespace cellar {

bool IsReservedForStore(int descriptor) {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return std::cmp_greater_equal(descriptor, limit.rlim_cur / 8 * 7);
}

}  // namespace cellar
