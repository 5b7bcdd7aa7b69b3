#pragma once

#include <string_view>

#include "base/bytes.h"

namespace cellar {

// Takes fields off the front of `in`. Numbers are big-endian. If too few bytes are left, it calls `ThrowCutShort`.
template <void (*ThrowCutShort)()>
struct FieldReader {
  static std::string_view Take(std::string_view& in, size_t count) {
    if (in.size() < count) ThrowCutShort();
    const std::string_view taken = in.substr(0, count);
    in.remove_prefix(count);
    return taken;
  }

  template <typename Integer>
  static Integer TakeNumber(std::string_view& in) {
    return ReadBigEndian<Integer>(Take(in, sizeof(Integer)));
  }

  // Bytes that follow their length.
  template <typename Length>
  static std::string_view TakeSized(std::string_view& in) {
    return Take(in, TakeNumber<Length>(in));
  }
};

}  // namespace cellar
