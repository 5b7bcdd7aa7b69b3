#include "base/error.h"

#include <absl/strings/escaping.h>

#include <cerrno>
#include <system_error>

namespace cellar {

std::string Quoted(std::string_view bytes) {
  constexpr size_t kShownBytes = 200;
  const std::string shown(bytes.substr(0, kShownBytes));
  return fmt::format("'{}{}'", absl::CHexEscape(shown), bytes.size() > kShownBytes ? "..." : "");
}

std::string LastSystemError() { return std::system_category().message(errno); }

}  // namespace cellar
