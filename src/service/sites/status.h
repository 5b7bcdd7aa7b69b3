#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cellar::sites {

struct PeerStatus {
  enum class State : uint8_t { kStreaming, kCatchingUp, kUnreachable, kRefused, kIndirect, kRetired };

  // Both are empty for an address that has not answered yet.
  std::string id{};
  std::string name{};
  // Empty unless this server was told it.
  std::string address{};
  State state = State::kUnreachable;
  // How long the oldest change that it may lack has waited, or where that is not known, how long it has been silent.
  std::optional<double> lag_seconds{};
  size_t queued_keys = 0;
  // What is wrong and how to fix it, or empty.
  std::string problem{};
};

std::string_view NameOf(PeerStatus::State state);

struct SiteStatus {
  std::string id;
  std::string name;
  // Keys whose removal metadata waits for other sites, as far as this server has found them.
  size_t uncollected_keys = 0;
  std::vector<PeerStatus> peers{};
};

// Throws kInvalidArgument.
void ValidateSiteName(std::string_view name);

}  // namespace cellar::sites
