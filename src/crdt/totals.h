#pragma once

#include "crdt/kind.h"

// No site's own updates come near 128 bits, but another site can send any total. These wrap.
namespace cellar::crdt {

inline Total WrappingSum(Total one, Total other) {
  __builtin_add_overflow(one, other, &one);
  return one;
}

inline Total WrappingDifference(Total one, Total other) {
  __builtin_sub_overflow(one, other, &one);
  return one;
}

}  // namespace cellar::crdt
