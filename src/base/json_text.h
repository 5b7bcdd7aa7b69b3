#pragma once

#include <string_view>

namespace cellar {

// Some editors save one, and the JSON parsers refuse it.
inline std::string_view WithoutByteOrderMark(std::string_view json) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return json.substr(json.starts_with(kMark) ? kMark.size() : 0);
}

}  // namespace cellar
