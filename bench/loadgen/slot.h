#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace cellar::bench {

// Where some bytes lie in a call. Clients encode a call once and then overwrite only these.
struct Slot {
  size_t offset = 0;
  size_t size = 0;

  std::span<char> In(std::string& call) const { return std::span(call).subspan(offset, size); }
  std::string_view TextIn(std::string_view call) const { return call.substr(offset, size); }
};

// An empty slot if the request has no such text.
inline Slot SlotOf(std::string_view request, std::string_view text) {
  const size_t offset = request.find(text);
  if (offset == std::string_view::npos) return {};
  return {.offset = offset, .size = text.size()};
}

}  // namespace cellar::bench
