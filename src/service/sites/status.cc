#include "service/sites/status.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "base/error.h"

namespace cellar::sites {

std::string_view NameOf(PeerStatus::State state) {
  constexpr std::array kNames{"streaming", "catching up", "unreachable", "refused", "indirect", "retired"};
  return kNames.at(static_cast<size_t>(state));
}

void ValidateSiteName(std::string_view name) {
  constexpr size_t kBytesMax = 64;
  const auto is_allowed = [](char each) {
    return absl::ascii_isalnum(each) || each == '-' || each == '_' || each == '.';
  };
  if (name.empty() || name.size() > kBytesMax || !std::ranges::all_of(name, is_allowed)) {
    throw Error(Code::kInvalidArgument, "a site's name is 1 to {} letters, digits, '-', '_' or '.', and not {}",
                kBytesMax, Quoted(name));
  }
}

}  // namespace cellar::sites
