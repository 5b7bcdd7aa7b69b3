#include "net/connection.h"

#include "base/bytes.h"
#include "base/error.h"

namespace cellar::net {
namespace {

size_t LeasedBytes(size_t bytes, size_t items) {
  // A request is copied as it is decoded, paged and logged, and each item becomes a few objects.
  constexpr size_t kCopies = 4;
  constexpr size_t kItemBytes = 320;
  // Small requests are part of each connection's own allowance, and never queue behind large ones.
  constexpr size_t kUnleasedBytes = 12 * kKiB;
  const size_t cost = (bytes * kCopies) + (items * kItemBytes);
  return cost > kUnleasedBytes ? cost : 0;
}

}  // namespace

Task<> Resources::Admit(Lease& lease, size_t bytes, size_t items) const {
  const size_t cost = LeasedBytes(bytes, items);
  if (cost != 0) co_await lease.WaitFor(cost);
}

bool Resources::TryAdmit(Lease& lease, size_t bytes, size_t items) const {
  return lease.TryGrowTo(std::min(LeasedBytes(bytes, items), requests.total()));
}

void Resources::CheckLimits(size_t bytes, size_t items) const {
  if (bytes > request_bytes_max) {
    throw Error(Code::kTooLarge, "the call is over the limit of {} bytes; split it or raise --memory",
                request_bytes_max);
  }
  if (items > request_items_max()) {
    throw Error(Code::kTooLarge, "the call is over the limit of {} list and map items; split it or raise --memory",
                request_items_max());
  }
}

}  // namespace cellar::net
