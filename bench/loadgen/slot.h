#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace cellar::bench {

// Where some bytes lie in a call. Clients encode a call once and then overwrite only these.
struct Slot {
  size_t offset = 0;
  size_t size = 0;

  std::span<char> In(std::string& call) const { return std::span(call).subspan(offset, size); }
};

}  // namespace cellar::bench
