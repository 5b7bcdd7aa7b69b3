#include "net/connection.h"

#include "base/bytes.h"

namespace cellar::net {

Task<> Resources::Admit(Lease& lease, size_t bytes, size_t items) const {
  // A request is copied as it is decoded, paged and logged, and each item becomes a few objects.
  constexpr size_t kCopies = 4;
  constexpr size_t kItemBytes = 320;
  // Small requests are part of each connection's own allowance, and never queue behind large ones.
  constexpr size_t kUnleasedBytes = 12 * kKiB;
  const size_t cost = (bytes * kCopies) + (items * kItemBytes);
  if (cost > kUnleasedBytes) co_await lease.WaitFor(cost);
}

}  // namespace cellar::net
